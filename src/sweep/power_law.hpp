#pragma once

#include <mixula/sweep_result.hpp>

#include <functional>
#include <span>

namespace mixula::sweeping {

struct Observation {
  double x;
  /// y, had its noise been this many standard errors higher. Both are positive.
  std::function<double(double errors)> y;
};

/// Least squares in the logarithms, over two or more observations by rising x. The interval comes from redrawing each
/// one's noise, with a fixed seed.
[[nodiscard]] Slope fit_power_law(std::span<const Observation> observations);

}  // namespace mixula::sweeping
