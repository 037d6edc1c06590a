#pragma once

#include <span>
#include <vector>

#include "metrics/outer_cells.hpp"
#include "metrics/quantile_kl.hpp"
#include "metrics/rank_grid.hpp"
#include "metrics/reading.hpp"
#include "model/tabulated_law.hpp"

namespace mixula::metrics {

/// Distances from n independent values to a one-dimensional law. `values` are those at the grid's ranks, and `risk` is
/// how often a perfect sample may exceed the floor.
class LawComparison {
 public:
  LawComparison(model::TabulatedLaw law, Index n);

  [[nodiscard]] const model::TabulatedLaw& law() const { return law_; }
  [[nodiscard]] const RankGrid& grid() const { return grid_; }

  [[nodiscard]] Reading kl(std::span<const double> values, double risk);
  /// Kuiper's statistic, the largest difference of mass on an interval: a lower bound of the total variation.
  [[nodiscard]] Reading tv(std::span<const double> values, double risk) const;
  [[nodiscard]] Reading wasserstein(std::span<const double> values, double order, double risk);

 private:
  struct Transport {
    double order;
    OuterCells outer_cells;
    std::vector<double> null_costs;
  };

  const Transport& transport_of(double order);

  model::TabulatedLaw law_;
  RankGrid grid_;
  std::vector<double> quantiles_;
  QuantileKl kl_;
  std::vector<Transport> transports_;
};

}  // namespace mixula::metrics
