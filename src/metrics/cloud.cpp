#include "metrics/cloud.hpp"

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

using backend::Blend;
using backend::BlendPowers;
using backend::Matrix;

Frame Frame::around(const Extent& extent) {
  if (!std::isnormal(extent.variance)) return {extent.mean, 1};
  const double size = std::exp2(std::ceil(std::log2(extent.variance / double(extent.mean.size())) / 2));
  Frame frame{extent.mean, 1 / size};
  for (double& coordinate : frame.centre) coordinate = 8 * size * std::round(coordinate / (8 * size));
  return frame;
}

CloudWork::CloudWork(backend::Device& device, Index dim)
    : device_(&device),
      dim_(dim),
      exchange_(device, backend::extents(std::max<Index>(2 * dim, backend::Halving::halves))) {}

void CloudWork::check(const Sample& sample, std::string_view name) {
  const Matrix& points = sample.points;
  if (points.size() == 0) throw InputError(fmt::format("the {} is empty", name));
  if (points.columns != dim_) {
    throw InputError(fmt::format("the {} has {} coordinates, but {} are needed", name, points.columns, dim_));
  }
  if (sample.weights.rows == 0) return;
  if (sample.weights.size() != points.rows) {
    throw InputError(fmt::format("the {} has {} weights for {} points", name, sample.weights.size(), points.rows));
  }
  if (const double unfit = sums(1, points.rows, backend::UnfitEntries{sample.weights})[0]; unfit > 0) {
    throw InputError(fmt::format("{} of the {}'s weights are negative or not finite", unfit, name));
  }
}

Cloud CloudWork::spread(const Sample& sample, const Matrix& lists) {
  device_->map_cloud(lists.columns, 1, backend::SpreadRows{nullptr, sample.points.rows, lists.columns, line(lists, 0)});
  return weigh(sample, lists);
}

Cloud CloudWork::weigh(const Sample& sample, const Matrix& lists) {
  const auto size = double(lists.columns);
  Cloud cloud{sample.points, line(lists, 0), line(lists, 1), lists.columns, 1 / size};
  device_->map_cloud(cloud.size, 1, backend::GatherWeights{sample.weights, cloud.chosen, cloud.weights});
  if (sample.weights.rows == 0) return cloud;

  const double total = sums(1, cloud.size, BlendPowers{cloud.weights, {}})[0];
  if (!std::isnormal(size / total)) {
    throw InputError(
        fmt::format("the weights of the {} in use add up to {}", rows_used(cloud.size, sample.points.rows), total));
  }
  device_->map_cloud(cloud.size, 1, backend::StoreBlend{{{{size / total, cloud.weights}}}, cloud.weights});
  cloud.concentration = sums(BlendPowers::count, cloud.size, BlendPowers{cloud.weights, {}})[3] / (size * size);
  return cloud;
}

Extent CloudWork::extent_of(const Cloud& cloud) {
  const std::vector<double> offsets =
      sums(2 * dim_, cloud.size, backend::ChosenOffsets{cloud.source, cloud.chosen, cloud.weights});
  Extent extent{download(*device_, cloud.source.row_range(0, 1))};
  for (Index j = 0; j < dim_; ++j) {
    const double shift = offsets[2 * j] / double(cloud.size);
    extent.mean[j] += shift;
    extent.variance += std::max(offsets[2 * j + 1] / double(cloud.size) - shift * shift, 0.0);
  }
  return extent;
}

void CloudWork::place(const Cloud& cloud, const Frame& frame, const Matrix& to, Index first_column) {
  const Matrix centre = exchange_.view().row_range(0, dim_);
  upload(*device_, frame.centre, centre);
  device_->map_cloud(cloud.size, dim_,
                     backend::GatherRows{cloud.source, cloud.chosen, centre.as<double>(), frame.factor, to,
                                         first_column, to.columns / dim_});
}

void CloudWork::project(const Matrix& points, const std::vector<double>& axis, double* out) {
  std::vector<double> axis_and_origin = axis;
  axis_and_origin.resize(2 * dim_);
  const Matrix both = exchange_.view().row_range(0, 2 * dim_);
  upload(*device_, axis_and_origin, both);
  device_->sum_rows(points.rows, dim_, backend::ComponentAlong{points, line(both, dim_), line(both, 0)},
                    {out, points.rows});
}

Average CloudWork::average(const Cloud& cloud, const Blend& values) {
  const std::vector<double> sum = sums(BlendPowers::count, cloud.size, BlendPowers{cloud.weights, values});
  const double mean = sum[1] / sum[0];
  const auto squares_about = [&](double level) {
    return std::max(sum[5] - level * (2 * sum[4] - level * sum[3]), 0.0) / (sum[0] * sum[0]);
  };
  return {mean, sum[2] / sum[0], cloud.has_pairs() ? squares_about(mean) / (1 - cloud.concentration) : missing,
          squares_about(mean / 2)};
}

std::vector<double> CloudWork::sums(Index count, Index points, const backend::RowSumPass& pass) {
  const Matrix out = exchange_.view().row_range(0, count);
  device_->sum_rows(count, points, pass, out);
  return download(*device_, out);
}

std::string rows_used(Index used, Index all) {
  return used == all ? fmt::format("{} rows", all) : fmt::format("{} of {} rows", used, all);
}

Index limited_rows(const Matrix& points, Index most_rows) {
  require(most_rows >= 2, "most_rows", most_rows, "a subsample needs at least 2 rows");
  return std::min(points.rows, most_rows);
}

std::string overflow_in(const Matrix& points) { return points.is_double() ? "overflows float64" : "overflows float32"; }

}  // namespace mixula::metrics
