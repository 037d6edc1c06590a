// A metric against the step, debiased and averaged over a cell's replicates, and the level at which it settles.
#pragma once

#include <mixula/sweep_result.hpp>

#include <span>
#include <string>
#include <vector>

namespace mixula::sweeping {

/// A plateau reaches back to the last step divided by this.
inline constexpr double plateau_ratio = 2.3;

struct Point {
  double step = 0;
  double time = 0;
  double value = 0;
  double error = 0;  ///< For a distance, at least what a perfect sample would show.
  double floor = 0;
  Kind kind = Kind::exact;
  bool is_capped = false;  ///< The estimator can read no higher, so the truth may be anywhere above.
};

struct Curve {
  std::vector<Point> points{};  ///< Up to where the first replicate ended.
  Kind kind = Kind::exact;      ///< The weakest along it.
  std::string why_short{};      ///< Set if the last measurement has no value.
  double relaxation_time = 0;
  bool stopped_on_settling = false;
  bool is_stuck = false;

  /// The points from the last step divided by `ratio` on.
  [[nodiscard]] std::span<const Point> tail(double ratio) const;
};

[[nodiscard]] Curve curve_of(std::span<const Replicate* const> replicates, const std::string& metric);
/// Over the replicates that have the first one's step. 0.1.0 chose an automatic step for each.
[[nodiscard]] Curve curve_of(const Cell& cell, const std::string& metric);

[[nodiscard]] Kind weakest_kind(std::span<const Point> points);

/// Whether every point is within `errors` standard errors of their mean, or else within `slack`. Points at a cap are
/// never flat.
[[nodiscard]] bool is_flat(std::span<const Point> points, double errors, double slack);

/// Whether the curve's end is flat, over long enough for that to mean that it will stay so.
[[nodiscard]] bool has_settled(const Curve& curve, double slack = 0);

/// The mean of the curve's end, with an error that allows for the points' sharing their chains. It has their
/// least floor.
[[nodiscard]] Point plateau_of(const Curve& curve);

}  // namespace mixula::sweeping
