#include "metrics/null_costs.hpp"

#include <algorithm>
#include <array>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <optional>
#include <random>

#include "backend/view_passes.hpp"
#include "metrics/outer_cells.hpp"
#include "metrics/rank_grid.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

constexpr int perfect_samples = 500;
/// The law is looked up at the ends of so many pieces of a rank's range, and taken as straight between them.
constexpr int pieces_of_a_range = 48;

/// Marsaglia and Tsang's method, for a shape of at least 1.
class GammaDraws {
 public:
  explicit GammaDraws(double shape) : scale_(shape - 1.0 / 3), slope_(1 / std::sqrt(9 * scale_)) {}

  double operator()(std::mt19937_64& engine) const {
    for (;;) {
      const double z = boost::random::normal_distribution<double>()(engine);
      const double root = 1 + slope_ * z;
      if (root <= 0) continue;
      const double cube = root * root * root;
      const double uniform = double(engine() >> 11U) * 0x1p-53;
      if (uniform < 1 - 0.0331 * z * z * z * z || std::log(uniform) < z * z / 2 + scale_ * (1 - cube + std::log(cube)))
        return scale_ * cube;
    }
  }

 private:
  double scale_;
  double slope_;
};

/// Where one order statistic fell in each sample.
struct OrderStatistic {
  std::array<double, pieces_of_a_range + 1> scores;  ///< Evenly spaced in log odds, over all that it took.
  std::array<double, perfect_samples> places;        ///< Among those.
};

/// Order statistics are drawn directly, from gamma-distributed spacings. They serve every law.
struct PerfectSamples {
  explicit PerfectSamples(Index n) : grid(n, 1.0 / 8), statistics(grid.ranks.size()) {
    draw_log_odds();
    for (OrderStatistic& statistic : statistics) {
      const auto [least, most] = std::ranges::minmax(statistic.places);
      const double piece = (most - least) / pieces_of_a_range;
      for (int k = 0; k <= pieces_of_a_range; ++k) {
        const double odds = std::exp(least + k * piece);
        statistic.scores[k] = model::normal_score(odds / (1 + odds), 1 / (1 + odds));
      }
      for (double& place : statistic.places) place = (place - least) / piece;
    }
  }

  void draw_log_odds() {
    const std::vector<Index>& ranks = grid.ranks;
    std::mt19937_64 engine;
    std::array<double, perfect_samples> totals{};
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const GammaDraws spacing(double(ranks[i] - (i == 0 ? -1 : ranks[i - 1])));
      for (double& total : totals) total += spacing(engine);
      statistics[i].places = totals;
    }
    const GammaDraws last_spacing(double(grid.n - ranks.back()));
    for (int sample = 0; sample < perfect_samples; ++sample) {
      const double last = last_spacing(engine);
      for (OrderStatistic& statistic : statistics) {
        double& below = statistic.places[sample];
        below = std::log(below / (totals[sample] - below + last));
      }
    }
  }

  RankGrid grid;
  std::vector<OrderStatistic> statistics;
};

/// The cells of a sweep mostly have one size, so the last is kept.
const PerfectSamples& perfect_samples_of(Index n) {
  thread_local std::optional<PerfectSamples> last;
  return last && last->grid.n == n ? *last : last.emplace(n);
}

}  // namespace

std::vector<double> simulate_null_costs(const model::TabulatedLaw& law, Index n, double order) {
  const auto& [grid, statistics] = perfect_samples_of(n);
  const OuterCells outer(law, n, order);
  std::vector<double> costs(perfect_samples);
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const double quantile = law.value_at_score(grid.scores[i]);
    std::array<double, pieces_of_a_range + 1> gaps{};
    for (std::size_t k = 0; k < gaps.size(); ++k) gaps[k] = law.value_at_score(statistics[i].scores[k]) - quantile;
    // What a cell's width adds to the cost of its middle changes slowly with the value.
    std::array<double, pieces_of_a_range + 1> widths{};
    for (std::size_t k = 0; k < gaps.size() && outer.has(grid.ranks[i]); ++k) {
      widths[k] = outer.cost(grid.ranks[i], quantile + gaps[k]) - backend::transport_cost(gaps[k], order);
    }
    for (int sample = 0; sample < perfect_samples; ++sample) {
      const double place = statistics[i].places[sample];
      const int k = std::min(int(place), pieces_of_a_range - 1);
      const auto at_place = [&](const auto& table) { return table[k] + (place - k) * (table[k + 1] - table[k]); };
      costs[sample] += grid.weights[i] * (backend::transport_cost(at_place(gaps), order) + at_place(widths));
    }
  }
  std::ranges::sort(costs);
  return costs;
}

}  // namespace mixula::metrics
