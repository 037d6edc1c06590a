#pragma once

#include <mixula/theory.hpp>

#include <optional>

#include "model/problem.hpp"

namespace mixula::theory {

/// The assumptions of a built-in Gaussian, radial or separable potential. A constant with no closed form is left empty.
[[nodiscard]] std::optional<Assumptions> known_assumptions(const model::Problem& problem);

/// Sets A4 and A5, which follow from how fast the gradient pushes inwards.
void infer_inequalities(Assumptions& assumptions, Verdict verdict);

}  // namespace mixula::theory
