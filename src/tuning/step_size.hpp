#pragma once

#include <optional>
#include <string>

#include "tuning/survey.hpp"

namespace mixula::tuning {

/// The largest step that is stable at the start and in the target's tails, and leaves variances about 2.5% off. For
/// mala, the step that is accepted three times in four. It does not depend on the seed, but for a warm start.
[[nodiscard]] double choose_step_size(backend::Device& device, const model::Problem& given, Probe& probe,
                                      const Survey& survey);

/// So that a step can be typed, and rounding elsewhere cannot move it.
[[nodiscard]] double to_three_digits(double step);

/// A warning, if the spec's steps cannot carry a chain across the target.
[[nodiscard]] std::optional<std::string> too_few_steps(const model::Problem& problem, const Survey& survey);

}  // namespace mixula::tuning
