#pragma once

#include <vector>

#include "formula/program.hpp"

namespace mixula::formula {

/// The radii or coordinates at which a profile has a well or a barrier that a scan could step over. However narrow one
/// is, it lies where some smooth part of the formula passes through zero or turns, or between two such places.
[[nodiscard]] std::vector<double> narrow_features(const Program& program);

}  // namespace mixula::formula
