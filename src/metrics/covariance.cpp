#include "metrics/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "metrics/cloud.hpp"
#include "metrics/parcel.hpp"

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
  Parcel parcel(device, sums);
  const Matrix offsets = parcel.sums(2 * points.columns, size, backend::ChosenOffsets{points, chosen, chosen + size});
  const Matrix origin = parcel.first_row_of(points);
  parcel.fetch();
  std::vector<double> centre(points.columns);
  for (Index j = 0; j < points.columns; ++j) {
    const double mean = parcel[origin][j] + parcel[offsets][2 * j] / double(size);
    centre[j] = points.is_double() ? mean : float(mean);
  }
  return centre;
}

/// For each batch of consecutive rows, the sums of x x^T and then of x, with x taken from `centre`.
struct BatchSums {
  std::vector<double> centre;
  std::vector<double> sums;
};

Index first_row_of_batch(Index batch, Index batches, Index rows) { return batch * rows / batches; }

BatchSums sum_batches(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points,
                      Index batches) {
  constexpr Index pilot_rows = 256;
  constexpr Index most_numbers_at_once = Index{1} << 20;
  const Index dim = points.columns;
  if (points.own.size() == 0) throw InputError("the sample is empty");
  require(dim <= most_fitted_dim, "dim", dim, fmt::format("a covariance is fitted up to {}", most_fitted_dim));
  const Index each = (dim + 1) * dim;
  const Index at_once = std::clamp<Index>(most_numbers_at_once / each, 1, batches);
  const auto [lists, offsets, centre, sums] = workspace.carve(extents(2, std::min(points.rows, pilot_rows)),
                                                              extents(3, dim), extents(1, dim), extents(at_once, each));
  BatchSums all{pilot_centre(device, ranks::Gathered::subsample(device, points, pilot_rows).view(), lists, offsets),
                std::vector<double>(batches * each)};
  upload(device, all.centre, centre);

  for (Index first = 0; first < batches; first += at_once) {
    backend::RowBatches own{int(std::min(at_once, batches - first)), {}};
    for (int k = 0; k <= own.count; ++k) {
      own.edges[k] = points.own_among(0, first_row_of_batch(first + k, batches, points.rows)).rows;
    }
    device.sum_products({points.own, centre.as<double>()}, own, sums.as<double>());
    device.download(&all.sums[first * each], sums.data, sums.row_range(0, own.count).bytes());
  }
  points.group.add_up(all.sums);
  return all;
}

/// From sums of x x^T and of x over `rows` rows, to the means of x - shift and of its outer product.
MomentPair average_about(const double* sums, double rows, const std::vector<double>& shift) {
  const Index dim = std::ssize(shift);
  const double share = 1 / rows;
  MomentPair means{std::vector<double>(dim), Square(dim)};
  for (Index j = 0; j < dim; ++j) means.mean[j] = sums[dim * dim + j] / rows - shift[j];
  for (Index i = 0; i < dim; ++i) {
    const double mean = means.mean[i];
    const double back = shift[i];
    for (Index j = 0; j < dim; ++j) {
      means.covariance(i, j) = sums[i * dim + j] * share - (mean * shift[j] + back * means.mean[j] + back * shift[j]);
    }
  }
  return means;
}

void scale(std::vector<double>& values, double factor) {
  for (double& value : values) value *= factor;
}

MomentFit fit_in_batches(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points,
                         Index batches) {
  const BatchSums all = sum_batches(device, workspace, points, batches);
  const Index dim = points.columns;
  const Index each = (dim + 1) * dim;
  std::vector<double> total(each);
  for (Index batch = 0; batch < batches; ++batch) {
    for (Index k = 0; k < each; ++k) total[k] += all.sums[batch * each + k];
  }
  const auto all_rows = double(points.rows);
  std::vector<double> shift(total.end() - dim, total.end());
  scale(shift, 1 / all_rows);

  MomentFit fit{average_about(total.data(), all_rows, shift), all_rows, points.scalar_bytes};
  std::vector<double>& whole = fit.moments.covariance.entries;
  for (Index batch = 0; batch < batches; ++batch) {
    const auto rows =
        double(first_row_of_batch(batch + 1, batches, points.rows) - first_row_of_batch(batch, batches, points.rows));
    MomentPair& part = fit.deviations.emplace_back(average_about(&all.sums[batch * each], rows, shift));
    const double root = std::sqrt(rows);
    scale(part.mean, root);
    for (Index k = 0; k < dim * dim; ++k) part.covariance.entries[k] = (part.covariance.entries[k] - whole[k]) * root;
  }
  for (Index j = 0; j < dim; ++j) fit.moments.mean[j] = all.centre[j] + shift[j];
  scale(whole, points.rows > 1 ? all_rows / (all_rows - 1) : missing);
  return fit;
}

std::optional<Whitening> whitening_of(const MomentFit& fit) {
  const Index dim = fit.dim();
  Square correlation = fit.moments.covariance;
  std::vector<double> scales(dim);
  for (Index i = 0; i < dim; ++i) {
    if (!(correlation(i, i) > 0)) return std::nullopt;
    scales[i] = std::sqrt(correlation(i, i));
  }
  for (Index i = 0; i < dim; ++i) {
    for (Index j = 0; j < dim; ++j) correlation(i, j) /= scales[i] * scales[j];
  }
  Spectrum spectrum = spectrum_of(correlation);
  const double rounding = fit.scalar_bytes == sizeof(float) ? 1e-6 : 1e-14;
  if (!(spectrum.values.front() >= rounding * spectrum.values.back())) return std::nullopt;
  Whitening whitening{std::move(spectrum.vectors), 0};
  for (Index i = 0; i < dim; ++i) {
    whitening.log_determinant += std::log(spectrum.values[i]) + 2 * std::log(scales[i]);
    for (Index j = 0; j < dim; ++j) whitening.map(i, j) /= std::sqrt(spectrum.values[i]) * scales[j];
  }
  return whitening;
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

const std::optional<Whitening>& MomentFit::whitening() const {
  return known_whitening ? *known_whitening : known_whitening.emplace(whitening_of(*this));
}

Index batches_of_fit(const ranks::Spread& points) {
  // Each batch costs the host dim^2 numbers, and a floor costs dim^3 steps a batch.
  const Index batches = std::clamp<Index>(8192 / std::max<Index>(points.columns, 1), 8, backend::RowBatches::most);
  return std::min(points.rows, batches);
}

MomentFit fit_moments(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points) {
  return fit_in_batches(device, workspace, points, batches_of_fit(points));
}

Square covariance_of(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points) {
  return fit_in_batches(device, workspace, points, 1).moments.covariance;
}

}  // namespace mixula::metrics
