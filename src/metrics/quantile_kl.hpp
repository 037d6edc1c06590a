#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "metrics/rank_grid.hpp"
#include "metrics/reading.hpp"
#include "model/tabulated_law.hpp"

namespace mixula::metrics {

/// KL(sample | law) from the sample's values at the grid's ranks. A sample with an atom reads infinity. The reading is
/// a lower bound where the truth rests on points too rare for a sample of this size.
/// It keeps what depends on the grid alone, so every call must have the same one.
class QuantileKl {
 public:
  /// What a fit needs of the standard normal between two ranks.
  struct Piece {
    Index first_rank = -1;
    Index last_rank = -1;
    std::array<double, 3> log_densities{};  ///< At the nodes of the quadrature.
    std::array<double, 3> masses{};
    double bias = 0;
  };

  [[nodiscard]] Reading operator()(const RankGrid& grid, std::span<const double> values, const model::TabulatedLaw& law,
                                   double risk);

 private:
  std::map<double, std::vector<Piece>> pieces_by_spacing_;
  std::map<double, double> floors_by_risk_;
};

}  // namespace mixula::metrics
