// A metric against steps, for the pages of runs and sweeps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/page.hpp"

namespace mixula::report {

/// The last four are empty, or as long as `steps`. Any entry may be `missing`.
struct Curve {
  std::vector<double> steps{};
  std::vector<double> values{};
  std::vector<double> errors{};  ///< Standard errors.
  std::vector<double> floors{};
  std::vector<double> exact{};
  std::vector<bool> is_capped{};  ///< Such a value is a mark of its own, since a line through several looks settled.
};

/// The normal quantile that makes a band a pointwise 95% interval.
inline constexpr double band_errors = 1.96;

/// Adds the curve in its band, and its floor and exact line where it has them. However many curves a figure gets,
/// floors and exact lines have one key entry each.
void add_curve(Figure& figure, const Curve& curve, const std::string& label, int colour = 0);

/// Logarithmic if the rising steps crowd towards the start.
[[nodiscard]] Scale scale_for_steps(std::span<const double> steps);

/// Logarithmic for a distance, unless it is only noise about zero, and for values that span a factor of over 30.
[[nodiscard]] Scale scale_for_values(const Curve& curve);

/// The first and last of the rising steps, and others evenly along the axis: all of them, or at most `most`.
[[nodiscard]] std::vector<std::size_t> thinned(std::span<const double> steps, Scale scale, std::size_t most);

}  // namespace mixula::report
