// The response column of a regression, as numbers.
#pragma once

#include <string>
#include <vector>

#include "io/table.hpp"
#include "model/parameters.hpp"

namespace mixula::model {

/// Refuses a word, and a number that is not finite.
[[nodiscard]] std::vector<double> real_responses(const Parameters& parameters, const io::Labels& column);

/// 1 for the level that is the success and 0 for the other. Unless the levels are those already, adds to `note` which
/// it is.
[[nodiscard]] std::vector<double> binary_responses(const Parameters& parameters, const io::Labels& column,
                                                   std::string& note);

}  // namespace mixula::model
