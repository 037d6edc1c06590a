#pragma once

#include <vector>

#include "model/tabulated_law.hpp"

namespace mixula::metrics {

/// W^order between a law and each of 500 perfect samples of n values, ascending. It depends on nothing else.
[[nodiscard]] std::vector<double> simulate_null_costs(const model::TabulatedLaw& law, Index n, double order);

}  // namespace mixula::metrics
