// The one-dimensional laws that a target's symmetry gives.
#pragma once

#include <limits>
#include <optional>

#include "model/tabulated_law.hpp"
#include "model/target.hpp"

namespace mixula::model {

struct TargetLaws {
  std::optional<TabulatedLaw> radius;      ///< Of |x - centre|, for a radial target or in one dimension.
  std::optional<TabulatedLaw> coordinate;  ///< Of each x_j, for a separable target or in one dimension.
  double coordinate_sd = 0;                ///< Where that is infinite, a typical size.
  double first_infinite_moment = std::numeric_limits<double>::infinity();
};

/// Throws InputError if the target's mass lies outside the range of double.
[[nodiscard]] TargetLaws tabulate_laws(const Target& target, const Component& potential, Index dim);

/// The radius under the density exp(-r^exponent / exponent).
[[nodiscard]] TabulatedLaw power_radius_law(double exponent, Index dim);

/// The mean under the density exp(-profile) on the line, or 0 if that cannot be tabulated.
[[nodiscard]] double mean_under(const std::function<double(double)>& profile,
                                const std::vector<double>& narrow_features);

/// The cotangent of the angle between a uniform direction and a fixed axis, for dim >= 2.
[[nodiscard]] TabulatedLaw cotangent_law(Index dim);

/// Where a density in the logarithm of the distance from the centre may have its mass.
[[nodiscard]] std::vector<double> modes_of_log_size(const Target& target, const LogDensity& density);

}  // namespace mixula::model
