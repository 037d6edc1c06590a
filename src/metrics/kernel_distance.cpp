#include "metrics/kernel_distance.hpp"

#include <fmt/core.h>

#include <cmath>

#include "metrics/degenerate.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;
using backend::WeightWithin;

constexpr int profile_sums = backend::ProfileSums<backend::Distance>::width;

KernelDistance::KernelDistance(backend::Device& device, backend::Workspace& workspace, const Sample& reference,
                               Kind kind, Index most_rows)
    : work_(device, reference.points.columns),
      workspace_(&workspace),
      kind_(kind),
      most_rows_(most_rows),
      reference_rows_(reference.all_rows()),
      points_(device, extents(limited_rows(reference.points, most_rows), reference.points.columns,
                              reference.points.scalar_bytes)),
      lists_(device, Cloud::lists(points_.view().rows)),
      own_sums_(device, extents(profile_sums, points_.view().rows)),
      median_influence_(device, extents(points_.view().rows)),
      name_("unbiased energy distance") {
  work_.check(reference, "reference");
  reference_ = work_.spread(reference, lists_.view());
  const Extent extent = work_.extent_of(reference_);
  frame_ = Frame::around(extent);
  work_.place(reference_, frame_, points_.view());
  device.map_cloud(reference_.size, 1, backend::StoreBlend{{}, line(median_influence_.view(), 0)});
  if (kind == Kind::mmd) {
    const double median = median_squared_distance(extent.variance * frame_.factor * frame_.factor);
    // With no bandwidth, the kernel only tells equal points from others.
    rate_ = std::min(1 / (2 * ln2 * median), 1e37);
    name_ = fmt::format("unbiased squared MMD with Gaussian bandwidth {:.6g}", std::sqrt(median) / frame_.factor);
  }

  sum_profile(points_.view(), points_.view(), reference_, own_sums_.view());
  const double share = 1 / double(reference_.size);
  const Average rows = work_.average(reference_, {{{share, line(own_sums_.view(), 0)}}});
  const Average squares = work_.average(reference_, {{{share, line(own_sums_.view(), 1)}}});
  const double distinct = 1 - reference_.concentration;
  // The mean square of f less its row and column means, without the diagonal.
  const double centred = squares.mean - 2 * rows.mean_square + rows.mean * rows.mean - 4 * rows.self_overlap;
  squared_eigenvalues_ = std::max(centred, 0.0) / distinct;
}

/// The lower median over pairs that are apart, by counting within a bracket that each pass cuts to an eighth.
double KernelDistance::median_squared_distance(double variance) {
  if (!(variance > 0)) return 0;
  constexpr int cuts = WeightWithin::width - 1;
  constexpr int passes = 9;
  const Matrix within = workspace_->carve(extents(WeightWithin::width, reference_.size))[0];
  // In powers of two. The mean is twice the variance; the median is far above it only if most pairs are not apart.
  double low = std::log2(variance) - 80;
  double step = 128;
  double below_low = 0;
  double below_high = 0;
  double density = HUGE_VAL;
  for (int pass = 0; pass < passes; ++pass) {
    step /= cuts + 1;
    WeightWithin counting{{}, reference_.weights, {}};
    for (int cut = 0; cut < cuts; ++cut) counting.limits[cut] = std::min(std::exp2(low + (cut + 1) * step), 1e38);
    counting.limits[cuts] = HUGE_VAL;
    work_.device().reduce_pairs(points_.view(), points_.view(), counting, within);
    const auto weight = [&](int cut) {
      return work_.sums(2, reference_.size, backend::BlendPowers{reference_.weights, {{{1, line(within, cut)}}}})[1];
    };
    const double all = weight(cuts);
    int cut = 0;
    for (; cut < cuts && weight(cut) < all / 2; ++cut) below_low = weight(cut);
    low += cut * step;
    if (cut < cuts) below_high = weight(cut);
    // The weight of a row's pairs for each unit of log r^2, from the last bracket that holds enough of them.
    if (below_high - below_low > all / 50) density = (below_high - below_low) / (step * ln2 * double(reference_.size));
  }
  work_.device().map_cloud(reference_.size, 1,
                           backend::StoreBlend{{{{1 / density, line(within, 0)}}}, line(median_influence_.view(), 0)});
  return std::exp2(low + step / 2);
}

void KernelDistance::sum_profile(const Matrix& points, const Matrix& others, const Cloud& weights, const Matrix& out) {
  using backend::ProfileSums;
  if (kind_ == Kind::energy) {
    work_.device().reduce_pairs(points, others, ProfileSums<backend::Distance>{{}, weights.weights, {}}, out);
  } else {
    work_.device().reduce_pairs(points, others,
                                ProfileSums<backend::GaussianDissimilarity>{{}, weights.weights, {rate_}}, out);
  }
}

Reading KernelDistance::operator()(const Sample& sample) {
  work_.check(sample, "sample");
  const Matrix& others = points_.view();
  const Index size = limited_rows(sample.points, most_rows_);
  const auto [points, lists, own, cross, back] =
      workspace_->carve(extents(size, others.columns, others.scalar_bytes), Cloud::lists(size),
                        extents(profile_sums, size), extents(profile_sums, size), extents(profile_sums, others.rows));
  const Cloud cloud = work_.spread(sample, lists);
  if (!cloud.has_pairs() || !reference_.has_pairs()) return {.method = "too few rows: each sample needs 2"};
  work_.place(cloud, frame_, points);
  sum_profile(points, points, cloud, own);
  sum_profile(points, others, reference_, cross);
  sum_profile(others, points, cloud, back);

  const auto n = double(size);
  const auto m = double(others.rows);
  const double a = cloud.concentration;
  const double b = reference_.concentration;
  // The means of the two contrasts add up to the estimate, and each is half the influence function of its sample.
  const auto contrast = [](const Matrix& to_other, double rows, const Matrix& to_own, const Cloud& side, int slot) {
    return backend::Blend{
        {{1 / rows, line(to_other, slot)}, {-1 / (double(side.size) * (1 - side.concentration)), line(to_own, slot)}}};
  };
  const Average near = work_.average(cloud, contrast(cross, m, own, cloud, 0));
  backend::Blend far = contrast(back, n, own_sums_.view(), reference_, 0);
  const double value = near.mean + work_.average(reference_, far).mean;
  if (!std::isfinite(value)) return {.method = overflow_in(others)};
  // The reference also moves the estimate through the bandwidth.
  const double slope = work_.average(cloud, contrast(cross, m, own, cloud, 2)).mean +
                       work_.average(reference_, contrast(back, n, own_sums_.view(), reference_, 2)).mean;
  far.terms[2] = {slope, line(median_influence_.view(), 0)};
  const double influence = 4 * (near.variance_of_mean + work_.average(reference_, far).variance_of_mean);

  const double null_variance = 2 * squared_eigenvalues_ * (a * a / (1 - a) + b * b / (1 - b) + 2 * a * b);
  const Reading reading{value, error_from_influence(influence, null_variance), degenerate_floor(null_variance),
                        fmt::format("{} on {} against {}", name_, rows_used(size, sample.all_rows()),
                                    rows_used(others.rows, reference_rows_))};
  return kind_ == Kind::energy ? reading.times(1 / frame_.factor) : reading;
}

}  // namespace mixula::metrics
