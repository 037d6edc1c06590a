#include "metrics/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "metrics/cloud.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

/// A point near the mean, from a few rows, so that the rest are read only once. The points' precision holds it exactly.
std::vector<double> pilot_centre(backend::Device& device, const Matrix& points, const Matrix& lists,
                                 const Matrix& sums) {
  const Index size = lists.columns;
  auto* chosen = lists.as<double>();
  device.map_cloud(size, 1, backend::SpreadRows{nullptr, points.rows, size, chosen});
  device.map_cloud(size, 1, backend::GatherWeights{{}, chosen, chosen + size});
  device.sum_rows(2 * points.columns, size, backend::ChosenOffsets{points, chosen, chosen + size}, sums);
  const std::vector<double> offsets = download(device, sums.row_range(0, 2));
  std::vector<double> centre = download(device, points.row_range(0, 1));
  for (Index j = 0; j < points.columns; ++j) {
    const double mean = centre[j] + offsets[2 * j] / double(size);
    centre[j] = points.is_double() ? mean : float(mean);
  }
  return centre;
}

/// From sums of x and of x x^T over `rows` rows, to the means of x - shift and of its outer product.
void average_about(MomentPair& sums, double rows, const std::vector<double>& shift) {
  const Index dim = sums.covariance.size;
  for (Index j = 0; j < dim; ++j) sums.mean[j] = sums.mean[j] / rows - shift[j];
  for (Index i = 0; i < dim; ++i) {
    for (Index j = 0; j < dim; ++j) {
      const double moved = sums.mean[i] * shift[j] + shift[i] * sums.mean[j] + shift[i] * shift[j];
      sums.covariance(i, j) = sums.covariance(i, j) / rows - moved;
    }
  }
}

void add_to(std::vector<double>& total, double factor, const std::vector<double>& part) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i] += factor * part[i];
}

void scale(std::vector<double>& values, double factor) {
  for (double& value : values) value *= factor;
}

}  // namespace

MomentFit MomentFit::exact(MomentPair moments) {
  if (moments.mean.empty() || Index(moments.mean.size()) != moments.covariance.size) {
    throw InputError(fmt::format("a mean of {} coordinates does not go with a covariance of {}", moments.mean.size(),
                                 moments.covariance.size));
  }
  return {std::move(moments), HUGE_VAL};
}

Reading MomentFit::covariance_reading(Index i, Index j) const {
  if (rows < 2) return {.method = "too few rows: it needs 2"};
  if (!std::isfinite(moments.covariance(i, j))) return {.method = overflow_in({.scalar_bytes = scalar_bytes})};
  double squares = 0;
  for (const MomentPair& deviation : deviations) squares += deviation.covariance(i, j) * deviation.covariance(i, j);
  return {moments.covariance(i, j), std::sqrt(squares / std::abs(double(deviations.size()) - 1) / rows), missing,
          "sample covariance"};
}

double MomentFit::variance_along(const MomentPair& gradient) const {
  if (is_exact()) return 0;
  double squares = 0;
  for (const MomentPair& deviation : deviations) {
    squares += std::pow(
        dot(gradient.mean, deviation.mean) + dot(gradient.covariance.entries, deviation.covariance.entries), 2);
  }
  return squares / double(deviations.size() - 1) / rows;
}

MomentFit fit_moments(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points) {
  constexpr Index pilot_rows = 256;
  const Index dim = points.columns;
  if (points.own.size() == 0) throw InputError("the sample is empty");
  require(dim <= most_fitted_dim, "dim", dim, fmt::format("a covariance is fitted up to {}", most_fitted_dim));
  const auto [lists, centre, sums] =
      workspace.carve(extents(2, std::min(points.rows, pilot_rows)), extents(1, dim), extents(dim + 1, dim));
  const std::vector<double> pilot =
      pilot_centre(device, ranks::Gathered::subsample(device, points, pilot_rows).view(), lists, sums);
  upload(device, pilot, centre);

  // Each batch costs the host dim^2 numbers, and a floor costs dim^3 steps a batch.
  const Index batches = std::min(points.rows, std::clamp<Index>(8192 / dim, 8, 64));
  const auto first_of = [&](Index batch) { return batch * points.rows / batches; };
  MomentFit fit{{std::vector<double>(dim), Square(dim)}, double(points.rows), points.scalar_bytes};
  std::vector<double> all_sums(batches * sums.size());
  for (Index batch = 0; batch < batches; ++batch) {
    const backend::Centred rows{points.own_among(first_of(batch), first_of(batch + 1) - first_of(batch)),
                                centre.as<double>()};
    if (rows.values.rows == 0) continue;
    device.sum_products(rows, rows, sums.as<double>());
    device.download(&all_sums[batch * sums.size()], sums.data, sums.bytes());
  }
  points.group.add_up(all_sums);
  MomentPair& whole = fit.moments;
  for (auto first = all_sums.begin(); first != all_sums.end(); first += sums.size()) {
    MomentPair& part = fit.deviations.emplace_back();
    part.covariance.size = dim;
    part.covariance.entries.assign(first, first + dim * dim);
    part.mean.assign(first + dim * dim, first + sums.size());
    add_to(whole.mean, 1, part.mean);
    add_to(whole.covariance.entries, 1, part.covariance.entries);
  }

  std::vector<double> shift = whole.mean;
  scale(shift, 1 / fit.rows);
  average_about(whole, fit.rows, shift);
  for (Index batch = 0; batch < batches; ++batch) {
    const auto rows = double(first_of(batch + 1) - first_of(batch));
    MomentPair& part = fit.deviations[batch];
    average_about(part, rows, shift);
    add_to(part.covariance.entries, -1, whole.covariance.entries);
    scale(part.mean, std::sqrt(rows));
    scale(part.covariance.entries, std::sqrt(rows));
  }
  whole.mean = pilot;
  add_to(whole.mean, 1, shift);
  scale(whole.covariance.entries, points.rows > 1 ? fit.rows / (fit.rows - 1) : missing);
  return fit;
}

}  // namespace mixula::metrics
