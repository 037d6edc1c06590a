#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/problem.hpp"

namespace mixula::theory {

using Point = std::vector<double>;

/// A potential's gradient on the host, in as few coordinates as show all of its behaviour: a plane for a radial
/// potential, and a line for a separable one.
struct Field {
  std::function<Point(const Point&)> gradient;
  Index dim = 1;
  Index copies = 1;                ///< Of a separable potential's one coordinate.
  double scale = 1;                ///< About how far out the target's mass lies.
  std::vector<Point> landmarks{};  ///< Where it is most likely not to be smooth; the origin is one.

  /// It refers to the problem. Nothing where a search would have too many coordinates.
  [[nodiscard]] static std::optional<Field> of(const model::Problem& problem);
};

[[nodiscard]] double dot(const Point& a, const Point& b);
[[nodiscard]] double norm(const Point& a);
/// a + factor b
[[nodiscard]] Point moved(Point a, double factor, const Point& b);
[[nodiscard]] Point scaled(double factor, Point a);
[[nodiscard]] std::string text_of(const Point& point);

}  // namespace mixula::theory
