#include "metrics/law_comparison.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "backend/sum_passes.hpp"
#include "metrics/bins.hpp"
#include "metrics/null_costs.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

/// 1/64, or less for a law whose table needed more nodes than a smooth one's does.
double spacing_for(const model::TabulatedLaw& law) {
  constexpr std::size_t nodes_of_a_smooth_law = 2048;
  return 1.0 / 64 /
         double(std::min<std::size_t>(std::bit_ceil(1 + law.quantile_nodes().size() / nodes_of_a_smooth_law), 64));
}

std::vector<double> quantiles_at(const RankGrid& grid, const model::TabulatedLaw& law) {
  std::vector<double> quantiles(grid.scores.size());
  std::ranges::transform(grid.scores, quantiles.begin(), [&](double score) { return law.value_at_score(score); });
  return quantiles;
}

double mass_below(const model::TabulatedLaw& law, double value) {
  return model::normal_cdf(law.score_of(law.chart().position_of(value)));
}

/// The relative spread of the law's mass between the smallest and the largest value, when that mass is tiny. Its
/// logarithm follows the log rank of the outermost value, which has a Gumbel law.
double spread_of_spanned_mass(const model::TabulatedLaw& law, const RankGrid& grid, std::span<const double> values) {
  const auto spanned = [&](std::size_t inward) {
    return mass_below(law, values[values.size() - 1 - inward]) - mass_below(law, values[inward]);
  };
  const std::size_t inward = std::min<std::size_t>(7, values.size() / 4);
  const double log_ranks = model::digamma(double(grid.ranks[inward] + 1)) - model::digamma(1);
  const double log_sd = std::log(spanned(0) / spanned(inward)) / log_ranks * pi / std::sqrt(6);
  return std::isfinite(log_sd) ? std::sqrt(-std::expm1(-log_sd * log_sd)) : 1;
}

}  // namespace

LawComparison::LawComparison(model::TabulatedLaw law, Index n)
    : law_(std::move(law)), grid_(n, spacing_for(law_)), quantiles_(quantiles_at(grid_, law_)) {}

Reading LawComparison::kl(std::span<const double> values, double risk) { return kl_(grid_, values, law_, risk); }

Reading LawComparison::tv(std::span<const double> values, double risk) const {
  struct Extreme {
    double gap = 0;
    double share_below = 0;
  };
  Extreme excess;
  Extreme deficit;
  const auto n = double(grid_.n);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double expected = mass_below(law_, values[i]);
    const double before = double(grid_.ranks[i]) / n;
    const double after = double(grid_.ranks[i] + 1) / n;
    if (after - expected > excess.gap) excess = {after - expected, after};
    if (expected - before > deficit.gap) deficit = {expected - before, before};
  }
  const double value = std::min(excess.gap + deficit.gap, 1.0);
  const double share = std::abs(excess.share_below - deficit.share_below);
  // The error is binomial, less what choosing the best interval takes from it when few chains lie outside. With none
  // outside, what varies is the law's mass inside.
  const double outside = n * (1 - share);
  const double error = share == 1 ? std::min(1 - value, 1 / n) * spread_of_spanned_mass(law_, grid_, values)
                                  : std::sqrt(share * (1 - share) / n * outside / (outside + 1));
  return {value, error, kuiper_floor(n, risk)};
}

Reading LawComparison::wasserstein(std::span<const double> values, double order, double risk) {
  const Transport& transport = transport_of(order);
  const OuterCells& outer = transport.outer_cells;
  // A value's influence on the cost is the Kantorovich potential there: the integral of the cost's slope.
  WeightedMoments potentials;
  double potential = 0;
  double previous_slope = 0;
  double cost = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double gap = values[i] - quantiles_[i];
    const double slope = backend::transport_slope(gap, order);
    if (i > 0) potential += (values[i] - values[i - 1]) * (slope + previous_slope) / 2;
    previous_slope = slope;
    potentials.add(potential, grid_.weights[i]);
    const Index rank = grid_.ranks[i];
    cost += grid_.weights[i] * (outer.has(rank) ? outer.cost(rank, values[i]) : backend::transport_cost(gap, order));
  }
  const std::vector<double>& null = transport.null_costs;
  const double error = grid_.n > 1 ? std::sqrt(potentials.variance() / double(grid_.n - 1)) : missing;
  return Reading{cost, error, null[std::size_t((1 - risk) * double(null.size()))]}.root(order);
}

const LawComparison::Transport& LawComparison::transport_of(double order) {
  const auto known = std::ranges::find(transports_, order, &Transport::order);
  if (known != transports_.end()) return *known;
  return transports_.emplace_back(order, OuterCells(law_, grid_.n, order), simulate_null_costs(law_, grid_.n, order));
}

}  // namespace mixula::metrics
