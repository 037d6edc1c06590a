#include "theory/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace mixula::theory {
namespace {

/// The relative error allowed to a gradient, so that rounding is never taken for a counterexample.
constexpr double rounding = 1e-13;
constexpr double nothing = -std::numeric_limits<double>::infinity();

class Searcher {
 public:
  Searcher(const Field& field, const Reach& reach) : field_(&field), reach_(reach) {}

  /// Pairs at every scale, and then small moves of the best.
  Strain maximise(const std::function<double(const Point&, const Point&)>& score) {
    Strain best;
    const auto consider = [&](Point x, Point y) {
      const double apart = norm(moved(x, -1, y)) / field_->scale;
      if (apart < reach_.shortest || std::max(norm(x), norm(y)) > 2 * reach_.longest * field_->scale) return;
      const double value = score(x, y);
      if (value > best.value) best = {value, std::move(x), std::move(y)};
    };
    for (int i = 0; i < 2400; ++i) {
      const Point& landmark = field_->landmarks[i / 8 % field_->landmarks.size()];
      // Most structure lies where the mass does, so half of the points go there.
      const Point offset = i % 2 == 0 ? any_offset() : scaled(field_->scale * between(0.03, 10), direction());
      const Point x = moved(landmark, 1, offset);
      consider(x, i % 8 < 2 ? moved(landmark, -uniform(), offset) : moved(x, 1, any_offset()));
    }
    for (int i = 0; i < 1600 && !best.x.empty(); ++i) {
      const Point apart = moved(best.y, -1, best.x);
      const double size = between(1e-4, 1);
      const Point shift = scaled(size * (i % 4 == 3 ? norm(best.x) + norm(apart) : norm(apart)), direction());
      consider(moved(best.x, i % 4 == 0 ? 0 : 1, shift), moved(best.y, i % 4 == 1 ? 0 : 1, shift));
    }
    return best;
  }

 private:
  double uniform() { return std::ldexp(double(random_() >> 11), -53); }
  double between(double low, double high) { return low * std::pow(high / low, uniform()); }

  /// Coordinates of very unequal sizes find the thin regions along axes and parabolas.
  Point direction() {
    const double spread = uniform() < 0.5 ? 1 : 1e-6;
    Point found(field_->dim);
    for (double& entry : found) entry = (uniform() - 0.5) * between(spread, 1);
    return scaled(1 / norm(found), found);
  }

  Point any_offset() { return scaled(field_->scale * between(reach_.shortest, reach_.longest), direction()); }

  const Field* field_;
  Reach reach_;
  std::mt19937_64 random_{1};
};

/// Less what rounding could account for.
double gradient_change(const Field& field, const Point& x, const Point& y) {
  const Point at_x = field.gradient(x);
  const Point at_y = field.gradient(y);
  return norm(moved(at_x, -1, at_y)) - rounding * (norm(at_x) + norm(at_y) + 1 / field.scale);
}

/// Of the Hessian times the unit vector from x to y, and times one across it. A difference of gradients averages the
/// Hessian, which cannot make it rougher.
double hessian_change(const Field& field, const Point& x, const Point& y) {
  Point nudge = scaled(1e-3, moved(y, -1, x));
  double largest = nothing;
  for (Index turn = 0; turn < std::min<Index>(field.dim, 2); ++turn) {
    Point change(field.dim);
    double error = 0;
    for (const double side : {-1.0, 1.0}) {
      const Point at_x = field.gradient(moved(x, side, nudge));
      const Point at_y = field.gradient(moved(y, side, nudge));
      change = moved(moved(change, side, at_x), -side, at_y);
      error += rounding * (norm(at_x) + norm(at_y) + 1 / field.scale);
    }
    largest = std::max(largest, (norm(change) - error) / (2 * norm(nudge)));
    std::ranges::rotate(nudge, nudge.begin() + 1);
    nudge.front() *= -1;
  }
  return largest;
}

}  // namespace

Strain worst_ratio(const Field& field, Derivative derivative, const Smoothness& bound, const Reach& reach) {
  return Searcher(field, reach).maximise([&](const Point& x, const Point& y) {
    const double apart = norm(moved(x, -1, y));
    double allowed = 0;
    for (const HolderTerm& term : bound.terms)
      allowed += term.constant.value_or(1) * std::pow(apart, term.alpha.value());
    if (bound.ell > 0) allowed *= 1 + std::pow(norm(x), bound.ell.value()) + std::pow(norm(y), bound.ell.value());
    return (derivative == Derivative::gradient ? gradient_change : hessian_change)(field, x, y) / allowed;
  });
}

Strain worst_shortfall(const Field& field, double a, double beta, const Reach& reach) {
  return Searcher(field, reach).maximise([&](const Point& x, const Point& /*y*/) {
    return (1 - 1e-11) * a * std::pow(norm(x), beta) - dot(field.gradient(x), x);
  });
}

Strain weakest_push(const Field& field, double beta) {
  return Searcher(field, {1e3, everywhere.longest}).maximise([&](const Point& x, const Point& /*y*/) {
    return norm(x) < 1e3 * field.scale ? nothing : -dot(field.gradient(x), x) / std::pow(norm(x), beta);
  });
}

Strain farthest_concavity(const Field& field) {
  const auto score = [&](const Point& x, const Point& y) {
    const Point apart = moved(x, -1, y);
    const double nearest = std::min(norm(x), norm(y));
    // The segment must stay about as far out as its ends.
    if (norm(apart) > 0.01 * nearest) return nothing;
    const Point at_x = field.gradient(x);
    const double bend = dot(moved(at_x, -1, field.gradient(y)), apart);
    return bend < -100 * rounding * (norm(at_x) + 1 / field.scale) * norm(apart) ? nearest : nothing;
  };
  Strain farthest = Searcher(field, {1e-5, 1e4}).maximise(score);
  if (field.dim > 2) return farthest;
  // Random pairs miss a narrow bump, so a profile's axis is also walked inwards, by a thousandth at a time.
  for (const double side : {-1.0, 1.0}) {
    Point x(field.dim);
    for (x[0] = side * 1e3 * field.scale; norm(x) > std::max(farthest.value, 1e-2 * field.scale); x[0] *= 0.999) {
      const Point y = scaled(0.999, x);
      if (const double value = score(x, y); value > farthest.value) farthest = {value, x, y};
    }
  }
  return farthest;
}

}  // namespace mixula::theory
