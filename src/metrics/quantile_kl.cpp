// The sample is fitted as y = T(t), with t standard normal and T piecewise linear through some order statistics. The
// estimate is the exact KL of that fit, less the bias that noise in the knots gives it.
//
// Where the law's table covers the sample, y is the normal score: near the law T is then close to the identity, so few
// knots do and the floor is low. Otherwise y is the chart position and every knot is used.
#include "metrics/quantile_kl.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "model/special.hpp"

namespace mixula::metrics {
namespace {

constexpr double coarsest_spacing = 0.25;
constexpr Index fewest_values = 16;

struct Knot {
  Index rank;
  double t;
  double y;
};

double normal_log_density(double t) { return -0.5 * (t * t + std::log(2 * pi)); }

/// What one piece of `count` spacings adds to n KL when the sample is perfect: ln(count) - digamma(count) for each.
double piece_bias(double count) {
  return count > 16 ? 0.5 + 1 / (12 * count) : count * (std::log(count) - model::digamma(count));
}

/// Knots at least `spacing` apart. Tied and non-finite values join their neighbours' piece.
std::vector<Knot> choose_knots(const RankGrid& grid, std::span<const double> ys, double spacing) {
  std::vector<Knot> knots;
  knots.reserve(ys.size());
  for (std::size_t i = 0; i < ys.size(); ++i) {
    if (!std::isfinite(ys[i])) continue;
    const bool far_enough =
        knots.empty() || i + 1 == ys.size() || grid.scores[i] - knots.back().t > spacing - grid.spacing * 0.75;
    if (far_enough && (knots.empty() || ys[i] > knots.back().y))
      knots.push_back({grid.ranks[i], grid.scores[i], ys[i]});
  }
  return knots;
}

/// Chains that have not left a point start. Rounding alone ties less than this share of a sample.
bool has_atom(const RankGrid& grid, std::span<const double> values) {
  const Index least = std::max<Index>(4, grid.n / 16);
  for (std::size_t i = 1, first = 0; i < values.size(); ++i) {
    if (values[i] != values[first]) first = i;
    if (grid.ranks[i] - grid.ranks[first] >= least) return true;
  }
  return false;
}

struct Fit {
  double kl;
  double standard_error;
  double noise;  ///< The standard deviation of kl for a perfect sample.
};

double noise_of(std::size_t knots, Index n) { return std::sqrt(0.55 * double(knots)) / double(n); }

double floor_of(const RankGrid& grid, double risk) {
  // Pieces of a few values, which is all that a small sample has, are noisier than the others.
  const double noise =
      (1.06 + 4 / double(grid.n)) * noise_of(choose_knots(grid, grid.scores, coarsest_spacing).size(), grid.n);
  const double mean = noise * noise * double(grid.n);
  return model::gamma_upper_quantile(mean, noise * noise, risk) - mean;
}

// Gauss-Legendre, on [0, 1].
constexpr std::array<double, 3> piece_nodes{0.1127016653792583, 0.5, 0.8872983346207417};
constexpr std::array<double, 3> piece_weights{5.0 / 18, 8.0 / 18, 5.0 / 18};

using Piece = QuantileKl::Piece;

Piece piece_between(const Knot& a, const Knot& b, double count) {
  Piece piece{a.rank, b.rank};
  for (std::size_t k = 0; k < piece_nodes.size(); ++k) {
    piece.log_densities[k] = normal_log_density(std::lerp(a.t, b.t, piece_nodes[k]));
    piece.masses[k] = piece_weights[k] * (b.t - a.t) * std::exp(piece.log_densities[k]);
  }
  const auto spacings = double(b.rank - a.rank);
  const double u = (double(a.rank + b.rank) + 1) / (2 * count);
  const double knot_variance = u * (1 - u) / count * std::exp(-2 * normal_log_density((a.t + b.t) / 2));
  piece.bias = (piece_bias(spacings) + spacings * knot_variance / 2) / count;
  return piece;
}

/// `pieces` are those of an earlier fit. Only ties change them.
template <class LogDensity>
Fit fit(const std::vector<Knot>& knots, std::vector<Piece>& pieces, Index n, const LogDensity& log_density) {
  const auto count = double(n);
  WeightedMoments log_ratio;
  double bias = 0;
  pieces.resize(std::max(pieces.size(), knots.size()));
  for (std::size_t i = 1; i < knots.size(); ++i) {
    const Knot& a = knots[i - 1];
    const Knot& b = knots[i];
    Piece& piece = pieces[i];
    if (piece.first_rank != a.rank || piece.last_rank != b.rank) piece = piece_between(a, b, count);
    const double log_slope = std::log((b.y - a.y) / (b.t - a.t));
    for (std::size_t k = 0; k < piece_nodes.size(); ++k) {
      log_ratio.add(piece.log_densities[k] - log_slope - log_density(a.y + piece_nodes[k] * (b.y - a.y)),
                    piece.masses[k]);
    }
    bias += piece.bias;
    // Beyond the outermost knots T is unknown, so the mass there stays at the knot.
    const auto add_end = [&](const Knot& end, double mass) {
      log_ratio.add(normal_log_density(end.t) - log_slope - log_density(end.y), mass / count);
    };
    if (i == 1) add_end(a, double(a.rank) + 0.5);
    if (i + 1 == knots.size()) add_end(b, count - double(b.rank) - 0.5);
  }
  const double noise = noise_of(knots.size(), n);
  // The spread of the fitted log ratio counts the knots' noise twice.
  const double variance = std::max(log_ratio.variance() / count - noise * noise, noise * noise);
  return {log_ratio.mean() - bias, std::sqrt(variance), noise};
}

/// Refines while the knots' noise stays small beside the sampling error, sqrt(2 KL / n), and further for as long as a
/// finer fit sees significantly more.
Fit fit_scores(const RankGrid& grid, std::span<const double> scores, std::map<double, std::vector<Piece>>& pieces) {
  std::vector<Fit> fits;
  for (int level = 0; std::ldexp(coarsest_spacing, -level) >= grid.spacing; ++level) {
    const double spacing = std::ldexp(coarsest_spacing, -level);
    fits.push_back(fit(choose_knots(grid, scores, spacing), pieces[spacing], grid.n,
                       [](double score) { return normal_log_density(score); }));
  }
  auto chosen = fits.begin();
  for (; chosen + 1 != fits.end(); ++chosen) {
    const bool affordable = std::pow((chosen + 1)->noise, 2) < 0.2 * chosen->kl / double(grid.n);
    const auto sees_more = [&](const Fit& finer) { return finer.kl - chosen->kl > 4 * finer.noise; };
    if (!affordable && std::none_of(chosen + 1, fits.end(), sees_more)) break;
  }
  return *chosen;
}

/// Two knots of one tail, about 8 and 64 ranks from its end, where they are not yet noisy.
struct Tail {
  Knot inner;
  Knot outer;
};

/// What the points beyond the reach of n values would add to the mean energy, if the tail went on like a normal one.
double unseen_energy(const Tail& tail, Index n, const model::TabulatedLaw& law) {
  constexpr double step = 0.125;
  constexpr int steps = 32;
  const backend::Chart& chart = law.chart();
  const double from = chart.value_at(tail.outer.y);
  const double slope = (from - chart.value_at(tail.inner.y)) / std::abs(tail.outer.t - tail.inner.t);
  const auto energy_at = [&](double t) {
    return -law.log_density(chart.position_of(from + slope * (t - std::abs(tail.outer.t))));
  };
  const double reach = model::normal_score(1 - 0.5 / double(n), 0.5 / double(n));
  const double at_reach = energy_at(reach);
  double energy = 0;
  for (int k = 0; k < steps; ++k) {
    const double t = reach + (k + 0.5) * step;
    // A radius cannot go on falling like that.
    if (const double rise = energy_at(t) - at_reach; std::isfinite(rise))
      energy += rise * step * std::exp(normal_log_density(t));
  }
  return energy;
}

/// Whether the energy grows so fast with rarity that it has no variance at this size, as it does in a power tail.
bool is_too_heavy(const Tail& tail, const Knot& middle, const model::TabulatedLaw& law, double error) {
  constexpr double most_power = 0.75;
  const auto energy_of = [&](const Knot& knot) { return law.log_density(middle.y) - law.log_density(knot.y); };
  const double inner_mass = model::normal_cdf(-std::abs(tail.inner.t));
  const double outer_mass = model::normal_cdf(-std::abs(tail.outer.t));
  // A perfect sample's energy grows like the logarithm of the rarity.
  const double inner_energy = std::max(energy_of(tail.inner), -std::log(inner_mass));
  return energy_of(tail.outer) > inner_energy * std::pow(inner_mass / outer_mass, most_power) &&
         energy_of(tail.outer) * outer_mass > error / 16;
}

/// Most samples of this size then meet none of the points that carry the KL, and their spread does not show it.
bool rests_on_unseen_points(const std::vector<Knot>& knots, Index n, const model::TabulatedLaw& law, double error) {
  const auto at = [&](Index rank) {
    return *std::ranges::lower_bound(knots.begin(), knots.end() - 1, rank, {}, &Knot::rank);
  };
  const Index depth = std::min<Index>(64, n / 8);
  double unseen = 0;
  for (const Tail& tail : {Tail{at(depth), at(depth / 8)}, Tail{at(n - 1 - depth), at(n - 1 - depth / 8)}}) {
    if (is_too_heavy(tail, at(n / 2), law, error)) return true;
    unseen += unseen_energy(tail, n, law);
  }
  // The law's own tails hold a few times 1 / n.
  return unseen > error / 2 + 8 / double(n);
}

}  // namespace

Reading QuantileKl::operator()(const RankGrid& grid, std::span<const double> values, const model::TabulatedLaw& law,
                               double risk) {
  if (grid.n < fewest_values) return {.method = "too few chains"};
  if (!floors_by_risk_.contains(risk)) floors_by_risk_[risk] = floor_of(grid, risk);
  const double floor = floors_by_risk_[risk];

  std::vector<double> ys(values.size());
  std::ranges::transform(values, ys.begin(), [&](double x) { return law.chart().position_of(x); });
  const std::vector<Knot> positions = choose_knots(grid, ys, grid.spacing);
  if (positions.size() < 2 || has_atom(grid, values))
    return {std::numeric_limits<double>::infinity(), missing, floor, "point mass"};

  for (double& y : ys) y = std::isfinite(y) ? law.score_of(y) : y;
  // Scores tie beyond the table, and in a gap of the law's support.
  const bool scores_serve = law.covers(positions.front().y) && law.covers(positions.back().y) &&
                            choose_knots(grid, ys, grid.spacing).size() == positions.size();
  const Fit best = scores_serve ? fit_scores(grid, ys, pieces_by_spacing_)
                                : fit(positions, pieces_by_spacing_[grid.spacing], grid.n,
                                      [&](double position) { return law.log_density(position); });
  const bool overflowed = std::isnan(best.kl);
  Reading reading{overflowed ? std::numeric_limits<double>::infinity() : best.kl, best.standard_error, floor};
  if (best.kl > floor && rests_on_unseen_points(positions, grid.n, law, best.standard_error))
    reading.kind = Kind::lower_bound;
  return reading;
}

}  // namespace mixula::metrics
