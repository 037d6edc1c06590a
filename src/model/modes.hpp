// Where a one-dimensional density has its mass.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace mixula::model {

using LogDensity = std::function<double(double position)>;

/// Below its peak by this much, a log density holds no mass that matters.
inline constexpr double negligible_depth = 60;

/// The local maxima that a scan of the whole line finds. A thorough one tells apart those 0.02 from each other.
[[nodiscard]] std::vector<double> find_modes(const LogDensity& log_density, bool thorough);

struct Bulk {
  double peak;
  /// Increasing, from one end of the mass to the other, and crowding towards each mode however narrow it is.
  std::vector<double> breakpoints;
};

/// Nothing if the mass is not within the range of double.
[[nodiscard]] std::optional<Bulk> bulk_around(const LogDensity& log_density, const std::vector<double>& modes);

}  // namespace mixula::model
