#pragma once

#include <string>

#include "model/problem.hpp"

namespace mixula::theory {

/// Why no theorem covers the way that the problem's chains are advanced; empty if some do.
[[nodiscard]] std::string why_uncovered(const model::Problem& problem);

}  // namespace mixula::theory
