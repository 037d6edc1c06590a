// What can go wrong numerically, judged before the run: rounding, overflow, and plain ULA's overshoot.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/problem.hpp"

namespace mixula::model {

/// float32 or float64. Throws InputError when the precision asked for cannot give the right law.
[[nodiscard]] Precision choose_precision(const Problem& problem);

/// The radius beyond which every step of plain ULA overshoots: nothing if far steps do not, and zero if all steps do.
[[nodiscard]] std::optional<double> flip_radius(const Target& target, double step_size);

/// Twice the flip radius, past which each step of plain ULA overshoots further; 1e15 where there is none.
[[nodiscard]] double default_escape_radius(const Problem& problem);

[[nodiscard]] std::vector<std::string> stability_warnings(const Problem& problem);

}  // namespace mixula::model
