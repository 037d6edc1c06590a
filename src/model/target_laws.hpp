// The one-dimensional laws that a target's symmetry gives.
#pragma once

#include <optional>

#include "model/tabulated_law.hpp"
#include "model/target.hpp"

namespace mixula::model {

struct TargetLaws {
  std::optional<TabulatedLaw> radius;      ///< Of |x - centre|, for a radial target or in one dimension.
  std::optional<TabulatedLaw> coordinate;  ///< Of each x_j, for a separable target or in one dimension.
  double coordinate_sd = 0;
};

/// Throws InputError if the target's mass lies outside the range of double.
[[nodiscard]] TargetLaws tabulate_laws(const Target& target, const Component& potential, Index dim);

/// The cotangent of the angle between a uniform direction and a fixed axis, for dim >= 2.
[[nodiscard]] TabulatedLaw cotangent_law(Index dim);

}  // namespace mixula::model
