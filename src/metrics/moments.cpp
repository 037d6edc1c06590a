#include "metrics/moments.hpp"

#include <cmath>

#include "metrics/parcel.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;
using backend::PowerSums;

namespace {

/// Turns power sums over `n` rows into those about an origin that lies `back` before theirs.
void move_origin(std::span<double> sum, double n, double back) {
  if (back == 0) return;
  sum[3] += back * (4 * sum[2] + back * (6 * sum[1] + back * (4 * sum[0] + back * n)));
  sum[2] += back * (3 * sum[1] + back * (3 * sum[0] + back * n));
  sum[1] += back * (2 * sum[0] + back * n);
  sum[0] += back * n;
}

}  // namespace

std::vector<ColumnMoments> column_moments(backend::Device& device, const Spread& x, const Matrix& sums_on_device) {
  Parcel parcel(device, sums_on_device);
  const Matrix powers = parcel.reserve(x.columns, PowerSums::count);
  device.sum_powers(x.own, powers.as<double>());
  const Matrix first_row = parcel.first_row_of(x.own);
  parcel.fetch();
  const std::span<double> sums = parcel[powers];
  const std::span<const double> own_origins = parcel[first_row];
  const std::vector<double> origins = x.group.joined(x.first == 0 ? own_origins : own_origins.first(0));
  for (Index j = 0; j < x.columns && x.first > 0; ++j) {
    move_origin(sums.subspan(j * PowerSums::count), double(x.own.rows), own_origins[j] - origins[j]);
  }
  x.group.add_up(sums);
  const auto n = double(x.rows);
  std::vector<ColumnMoments> moments;
  moments.reserve(x.columns);
  for (Index j = 0; j < x.columns; ++j) {
    const double* sum = &sums[j * PowerSums::count];
    const double shift = sum[0] / n;
    const double variance = std::max(sum[1] - shift * sum[0], 0.0) / (n - 1);
    const double third = (sum[2] - shift * (3 * sum[1] - 2 * shift * sum[0])) / n;
    const double fourth = (sum[3] - shift * (4 * sum[2] - shift * (6 * sum[1] - 3 * shift * sum[0]))) / n;
    moments.push_back({n, origins[j] + shift, x.rows > 1 ? variance : missing, third, fourth});
  }
  return moments;
}

Readings read_each(const std::vector<ColumnMoments>& columns, Reading (ColumnMoments::*read)() const) {
  Readings readings;
  readings.reserve(columns.size());
  for (const ColumnMoments& column : columns) readings.push_back((column.*read)());
  return readings;
}

Reading ColumnMoments::mean_reading() const {
  if (!std::isfinite(mean)) return {.method = "overflows float64"};
  return {mean, std::sqrt(variance * rows_per_draw / count), missing, "sample mean"};
}

Reading ColumnMoments::variance_reading() const {
  if (count < 2) return {.method = "too few chains"};
  const double spread = fourth - (count - 3) / (count - 1) * variance * variance;
  return {variance, std::sqrt(std::max(spread, 0.0) / count), missing, "sample variance"};
}

std::vector<ColumnMoments> column_moments(const Context& context, const Spread& x) {
  return column_moments(context.device, x, context.workspace.carve(power_sums(x.columns))[0]);
}

ColumnMoments moments_of(const Context& context, const Spread& points, const std::function<void(const Matrix&)>& fill) {
  const auto [values, sums] = context.workspace.carve(extents(points.own.rows), power_sums(1));
  fill(values);
  ColumnMoments moments = column_moments(context.device, points.with(values), sums).front();
  if (context.dependence != nullptr && context.dependence->exists()) {
    moments.rows_per_draw = autocorrelation_time(context.device, points.with(values), context.dependence->origin);
  }
  return moments;
}

}  // namespace mixula::metrics
