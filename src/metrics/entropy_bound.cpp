#include "metrics/entropy_bound.hpp"

#include <cmath>

#include "metrics/degenerate.hpp"
#include "metrics/gaussian_fits.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

constexpr Index least_entropy_rows = 32;

}  // namespace

EntropyBound::EntropyBound(const Context& context, PotentialValues& potential, const Spread& reference)
    : context_(context),
      potential_(&potential),
      is_dense_(reference.columns <= widest_dense_bound &&
                std::min(reference.rows, context.states.rows) >= least_entropy_rows + 4 * reference.columns),
      most_rows_(std::min(std::clamp<Index>((Index{1} << 22) / reference.columns, 4, 16384), 4 * context.states.rows)) {
  if (std::min({reference.rows, context.states.rows, most_rows_}) < least_entropy_rows) return;
  StateMoments moments({context.device, context.workspace, context.spec, reference});
  const std::optional<Fit> gaussian = fit(moments);
  if (!gaussian) return;
  null_variance_ = variance_of_log_ratio(reference, *gaussian);
  estimate_normaliser(*gaussian, colouring(moments));
}

std::optional<EntropyBound::Fit> EntropyBound::fit(StateMoments& moments) const {
  const Index dim = context_.states.columns;
  const std::vector<double> origin(dim);
  if (is_dense_) {
    const std::optional<Whitening>& white = moments.fit().whitening();
    if (!white) return std::nullopt;
    return Fit{{moments.fit().moments.mean, {dim, dim, white->map.entries}, origin}, white->log_determinant};
  }
  Fit diagonal{model::Affine::scaling(origin, origin), 0};
  const std::vector<ColumnMoments>& columns = moments.columns();
  for (Index j = 0; j < dim; ++j) {
    diagonal.whitening.before[j] = columns[j].mean;
    diagonal.whitening.factors(0, j) = 1 / std::sqrt(columns[j].variance);
    diagonal.log_determinant += std::log(columns[j].variance);
  }
  return std::isfinite(diagonal.log_determinant) ? std::optional(diagonal) : std::nullopt;
}

model::Affine EntropyBound::colouring(StateMoments& moments) const {
  const Index dim = context_.states.columns;
  const std::vector<double> origin(dim);
  if (!is_dense_) {
    model::Affine diagonal = model::Affine::scaling(origin, origin);
    for (Index j = 0; j < dim; ++j) {
      diagonal.after[j] = moments.columns()[j].mean;
      diagonal.factors(0, j) = std::sqrt(moments.columns()[j].variance);
    }
    return diagonal;
  }
  const auto& [mean, covariance] = moments.fit().moments;
  const Square& white = moments.fit().whitening().value().map;
  // Rounding can flip an eigenvector. Turning back by the same ones gives a root that does not depend on that.
  Square axes = white;
  for (Index i = 0; i < dim; ++i) {
    double length = 0;
    for (Index j = 0; j < dim; ++j) length = std::hypot(length, axes(i, j) *= std::sqrt(covariance(j, j)));
    for (Index j = 0; j < dim; ++j) axes(i, j) /= length;
  }
  return {origin, {dim, dim, product(product(covariance, transposed(white)), axes).entries}, mean};
}

model::PlacedAffine& EntropyBound::placed(const model::Affine& map) {
  if (!map_) return map_.emplace(context_.device, map, context_.states.scalar_bytes);
  map_->replace(map);
  return *map_;
}

double EntropyBound::variance_of_log_ratio(const Spread& points, const Fit& gaussian) {
  const ranks::Gathered first_rows = ranks::Gathered::head(context_.device, points, most_rows_);
  const Matrix& head = first_rows.view();
  const auto [white, lines, sums] = context_.workspace.carve(head, extents(2, head.rows), power_sums(1));
  placed(gaussian.whitening).apply(head, white);
  context_.device.sum_rows(head.rows, head.columns, backend::SquaredDistance{white, nullptr}, lines.row_range(0, 1));
  potential_->write_energies(head, line(lines, 1));
  context_.device.map_cloud(head.rows, 1,
                            backend::StoreBlend{{{{-0.5, line(lines, 0)}, {1, line(lines, 1)}}}, line(lines, 0)});
  return column_moments(context_.device, Matrix{lines.data, head.rows}, sums).front().variance;
}

void EntropyBound::estimate_normaliser(const Fit& gaussian, const model::Affine& from_normals) {
  const Spread& x = context_.states;
  const auto [draws, lines] =
      context_.workspace.carve(extents(most_rows_, x.columns, x.scalar_bytes), extents(2, most_rows_));
  context_.device.fill_normal(draws, context_.spec.seed, Purpose::probe, max_chains / 2);
  context_.device.sum_rows(draws.rows, draws.columns, backend::SquaredDistance{draws, nullptr}, lines.row_range(0, 1));
  placed(from_normals).apply(draws, draws);
  potential_->write_energies(draws, line(lines, 1));
  context_.device.map_cloud(draws.rows, 1,
                            backend::StoreBlend{{{{0.5, line(lines, 0)}, {-1, line(lines, 1)}}}, line(lines, 0)});

  std::vector<double> log_weights = download(context_.device, lines.row_range(0, 1));
  // Where U is not a number, the target has no mass.
  std::ranges::replace_if(log_weights, [](double value) { return std::isnan(value); }, -HUGE_VAL);
  const double highest = std::ranges::max(log_weights);
  WeightedMoments weights;
  for (const double log_weight : log_weights) weights.add(std::exp(log_weight - highest));
  log_normaliser_ = highest + std::log(weights.mean()) + gaussian.log_determinant / 2;
  normaliser_variance_ = weights.sample_variance() / (weights.mean() * weights.mean() * double(draws.rows));
}

Reading EntropyBound::operator()(StateMoments& moments, double risk) {
  const Spread& x = context_.states;
  if (!std::isfinite(log_normaliser_ + null_variance_)) return {.method = "no Gaussian fits the reference"};
  const std::optional<Fit> gaussian = fit(moments);
  if (!gaussian) return {.method = "the sample's covariance is singular"};
  const auto n = double(x.rows);
  const auto d = double(x.columns);
  const double bias = is_dense_ ? log_determinant_bias(n, x.columns) : d * log_determinant_bias(n, 1);
  const double value =
      potential_->energy_of_states().mean + log_normaliser_ - (d + gaussian->log_determinant - bias) / 2;
  if (!std::isfinite(value)) return {.method = "the energy is not finite"};

  const double fit_noise = (is_dense_ ? d * (d + 3) / 4 : d) / (n * n);
  const double error = error_from_influence(variance_of_log_ratio(x, *gaussian) / n, fit_noise);
  return {value, std::sqrt(error * error + normaliser_variance_),
          degenerate_floor(null_variance_ / n + normaliser_variance_ + fit_noise, risk),
          is_dense_ ? "mean energy less the entropy of a Gaussian fit"
                    : "mean energy less the entropy of a diagonal Gaussian fit"};
}

}  // namespace mixula::metrics
