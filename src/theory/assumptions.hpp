#pragma once

#include <mixula/theory.hpp>

#include "theory/field.hpp"

namespace mixula::theory {

/// Which assumptions hold, and with what exponents: known, or else estimated. Constants may be missing.
[[nodiscard]] Assumptions exponents_of(const model::Problem& problem);

/// With the missing constants found by search, and the claims checked and put in place of what was found.
[[nodiscard]] Assumptions assumptions_of(const model::Problem& problem, const Assumptions& claims);

}  // namespace mixula::theory
