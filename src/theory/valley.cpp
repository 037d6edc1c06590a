#include "theory/valley.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixula::theory {
namespace {

Valley valley_at(const Field& field, Point x) {
  const double push = dot(field.gradient(x), x);
  return {std::move(x), push};
}

Point across(const Point& x, const Point& vector) { return moved(vector, -dot(vector, x) / dot(x, x), x); }

/// The push has the gradient grad U + H x, which is the derivative of t grad U(t x) at t = 1.
Point slope_of_push(const Field& field, const Point& x) {
  constexpr double h = 1e-4;
  const Point outer = scaled((1 + h) / (2 * h), field.gradient(scaled(1 + h, x)));
  return across(x, moved(outer, -(1 - h) / (2 * h), field.gradient(scaled(1 - h, x))));
}

}  // namespace

Valley descend_on_sphere(const Field& field, const Point& start) {
  const double radius = norm(start);
  Valley best = valley_at(field, start);
  Point slope = slope_of_push(field, start);
  Point direction = scaled(-1, slope);
  double angle = 0.1;
  for (Index round = 0; round < 4 * field.dim + 50 && best.push > 0 && norm(direction) > 0; ++round) {
    const Point tangent = scaled(radius / norm(direction), direction);
    const auto turned = [&](double by) {
      return valley_at(field, moved(scaled(std::cos(by), best.x), std::sin(by), tangent));
    };
    // The lowest point of a parabola through the last angle, and failing that, shorter turns.
    const double fall = -dot(slope, tangent);
    const double bend = (turned(angle).push - best.push + fall * angle) / (angle * angle);
    angle = std::min(bend > 0 ? fall / (2 * bend) : 2 * angle, 0.5);
    Valley next = turned(angle);
    while (!(next.push < best.push) && angle > 1e-15) next = turned(angle /= 4);
    if (!(next.push < best.push) || !(angle > 0)) break;
    best = std::move(next);
    const Point before = std::exchange(slope, slope_of_push(field, best.x));
    const double carried = std::max(0.0, dot(slope, moved(slope, -1, before)) / dot(before, before));
    direction = moved(scaled(-1, slope), carried, across(best.x, direction));
    if (dot(direction, slope) >= 0) direction = scaled(-1, slope);
  }
  return best;
}

}  // namespace mixula::theory
