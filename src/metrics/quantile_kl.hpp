#pragma once

#include <span>

#include "metrics/rank_grid.hpp"
#include "metrics/reading.hpp"
#include "model/tabulated_law.hpp"

namespace mixula::metrics {

/// KL(sample | law) from the sample's values at the grid's ranks. A sample with an atom reads infinity.
[[nodiscard]] Reading quantile_kl(const RankGrid& grid, std::span<const double> values, const model::TabulatedLaw& law,
                                  double risk);

}  // namespace mixula::metrics
