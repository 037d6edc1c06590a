#include "metrics/chain_moments.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;

Reading norm_moment(const Context& context, const Spread& points, double offset, double order) {
  const Matrix& rows = points.own;
  const auto fill = [&](const Matrix& values) {
    context.device.sum_rows(rows.rows, rows.columns, backend::SquaredDistance{rows, nullptr}, values);
    if (offset != 0 || order != 2)
      context.device.map(values.rows, 1, backend::RaiseToPower{values, offset, order / 2, values});
  };
  return moments_of(context, points, fill).mean_reading();
}

Reading virial(const Context& context, const Spread& gradients) {
  const Matrix& x = context.states.own;
  const auto fill = [&](const Matrix& values) {
    context.device.sum_rows(x.rows, x.columns, backend::CentredProduct{x, nullptr, gradients.own}, values);
  };
  return moments_of(context, context.states, fill).mean_reading();
}

Readings mode_weights(const Context& context, const model::MixtureLaw& law) {
  const Matrix& x = context.states.own;
  const Index count = law.centres.rows;
  const auto [centres, components, distances, shares, sums] = context.workspace.carve(
      extents(count, x.columns), extents(3, count), extents(count, x.rows), extents(x.rows, count), power_sums(count));
  upload(context.device, law.centres.values, centres);
  upload(context.device, law.log_heights, components.row_range(0, 1));
  upload(context.device, law.scales, components.row_range(1, 1));
  upload(context.device, law.exponents, components.row_range(2, 1));
  for (Index k = 0; k < count; ++k) {
    context.device.sum_rows(x.rows, x.columns, backend::SquaredDistance{x, line(centres, k)},
                            distances.row_range(k, 1));
  }
  context.device.map_cloud(x.rows, 1, backend::Responsibilities{distances, components, shares});
  return read_each(column_moments(context.device, context.states.with(shares), sums), &ColumnMoments::mean_reading);
}

Reading acceptance(const Context& context, backend::Sampler& sampler, Index steps_taken) {
  if (steps_taken == 0) return {.method = "no steps yet"};
  const Matrix accepted{sampler.accepted(), context.states.own.rows};
  if (accepted.data == nullptr) return {1, 0, missing, "the scheme never rejects"};
  const Reading count = column_moments(context, context.states.with(accepted)).front().mean_reading();
  return count.times(1 / double(steps_taken)).by("share of all steps so far");
}

}  // namespace mixula::metrics
