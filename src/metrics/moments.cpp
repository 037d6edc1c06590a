#include "metrics/moments.hpp"

#include <cmath>

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;
using backend::PowerSums;

std::vector<ColumnMoments> column_moments(backend::Device& device, const Matrix& x, const Matrix& sums_on_device) {
  device.sum_powers(x, sums_on_device.as<double>());
  const std::vector<double> sums = download(device, sums_on_device);
  const std::vector<double> origins = download(device, x.row_range(0, 1));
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
  return {mean, std::sqrt(variance / count), missing, "sample mean"};
}

Reading ColumnMoments::variance_reading() const {
  if (count < 2) return {.method = "too few chains"};
  const double spread = fourth - (count - 3) / (count - 1) * variance * variance;
  return {variance, std::sqrt(std::max(spread, 0.0) / count), missing, "sample variance"};
}

std::vector<ColumnMoments> column_moments(const Context& context, const Matrix& x) {
  return column_moments(context.device, x, context.workspace.carve(power_sums(x.columns))[0]);
}

ColumnMoments moments_of(const Context& context, Index rows, const std::function<void(const Matrix&)>& fill) {
  const auto [values, sums] = context.workspace.carve(extents(rows), power_sums(1));
  fill(values);
  return column_moments(context.device, values, sums).front();
}

}  // namespace mixula::metrics
