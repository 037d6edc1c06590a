// Checks of names, made before unrolling so that they also cover a sum with no terms.
#pragma once

#include "formula/parser.hpp"
#include "formula/request.hpp"

namespace mixula::formula {

/// Refuses a parameter that is named like a variable or a function.
void check_parameter_names(const Request& request);

/// Refuses a name that is unknown or used as the wrong kind of thing, and a parameter that is never used.
void check_names(const Request& request, const Syntax& tree);

}  // namespace mixula::formula
