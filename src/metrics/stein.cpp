#include "metrics/stein.hpp"

#include <cmath>

#include "input/checks.hpp"
#include "metrics/degenerate.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;

SteinDiscrepancy::SteinDiscrepancy(backend::Device& device, backend::Workspace& workspace, Index dim,
                                   const SteinOptions& options)
    : work_(device, dim), workspace_(&workspace), options_(options) {
  require_positive("length", options.length);
}

Reading SteinDiscrepancy::operator()(const Matrix& points, const Matrix& gradients, Index drawn_from) {
  work_.check({points}, "sample");
  if (gradients.rows != points.rows || gradients.columns != points.columns) {
    throw InputError(fmt::format("the gradients are {} x {}, but the points {} x {}", gradients.rows, gradients.columns,
                                 points.rows, points.columns));
  }
  const Index size = limited_rows(points, options_.most_rows);
  if (size < 4) return {.method = "too few rows: it needs 4"};
  const Index dim = points.columns;
  const double length = options_.length;
  const auto [rows, lists, sums] =
      workspace_->carve(extents(size, 2 * dim, points.scalar_bytes), Cloud::lists(size), extents(2, size));
  Cloud cloud = work_.spread({points}, lists);
  work_.place(cloud, {Frame::around(work_.extent_of(cloud)).centre, 1 / length}, rows, 0);
  cloud.source = gradients;
  work_.place(cloud, {std::vector<double>(dim), length}, rows, 1);
  work_.device().reduce_pairs(rows, rows, backend::SteinSums{{}, double(dim)}, sums);

  const auto n = double(size);
  const Average kernel = work_.average(cloud, {{{1 / (n - 1), line(sums, 0)}}});
  const double mean_square = work_.average(cloud, {{{1 / (n - 1), line(sums, 1)}}}).mean;
  if (!std::isfinite(mean_square)) return {.method = overflow_in(points)};
  // The unbiased mean square of the kernel less its row and column means, which a perfect sample's would not have.
  const double centred =
      (n - 1) / (n - 3) * (mean_square - (2 * (n - 1) * kernel.mean_square - n * kernel.mean * kernel.mean) / (n - 2));
  const double null_variance = 2 * std::max(centred, 0.0) / (n * (n - 1));
  const Reading reading{kernel.mean, error_from_influence(4 * kernel.variance_of_mean, null_variance),
                        degenerate_floor(null_variance),
                        fmt::format("unbiased squared KSD with IMQ length {} on {} against the potential", length,
                                    rows_used(size, std::max(points.rows, drawn_from)))};
  return reading.times(1 / (length * length));
}

}  // namespace mixula::metrics
