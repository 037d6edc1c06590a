#include "metrics/binned_views.hpp"

#include <utility>

#include "model/special.hpp"
#include "ranks/order_statistics.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

std::vector<Index> edge_ranks(const Side& sample, const Side& reference) {
  // Dependent rows get the bins of about as many independent ones as they are worth, since each bin raises the floor.
  const double worth = std::max(2 * std::min(sample.effective_rows(), reference.effective_rows()), 256.0);
  const Index reference_rows = reference.even.rows;
  std::vector<Index> ranks;
  for (const double score : bin_scores(std::min({sample.even.rows, reference_rows, Index(worth)}), 0.125)) {
    ranks.push_back(Index(model::normal_cdf(score) * double(reference_rows) - 0.5));
  }
  return ranks;
}

}  // namespace

BinnedViews::BinnedViews(const Context& context, const Side& sample, const Side& reference, Views views)
    : BinnedViews(context, sample, reference, std::move(views), edge_ranks(sample, reference)) {}

BinnedViews::BinnedViews(const Context& context, const Side& sample, const Side& reference, Views views,
                         std::vector<Index> ranks)
    : context_(context),
      sample_(sample.even),
      reference_(reference.even),
      inflation_(inflation_between(sample, reference)),
      views_(std::move(views)),
      ranks_(std::move(ranks)),
      edges_(context.device, extents(views_.count, std::max<Index>(std::ssize(ranks_), 1))) {}

std::vector<double> BinnedViews::shares_below(const Spread& all, bool sets_edges) {
  const Matrix& points = all.own;
  backend::Device& device = context_.device;
  const Index width = std::ssize(ranks_);
  const Index bytes_per_view =
      (2 * all.usual_extents().rows + views_.room_for(1, points).size()) * points.scalar_bytes + 8 * width;
  const Index at_once = std::clamp<Index>(workspace_bytes(context_.states) / bytes_per_view, 1, views_.count);
  std::vector<double> shares;
  for (Index first = 0; first < views_.count; first += at_once) {
    const Index count = std::min(at_once, views_.count - first);
    const auto [keys, spare, room, ranks, counts] = context_.workspace.carve(
        extents(count, points.rows, points.scalar_bytes), Views::spare_for(count, points.rows, points.scalar_bytes),
        views_.room_for(count, points), extents(width), extents(count, width));
    const Matrix edges = edges_.view().row_range(first, count);
    if (views_.prepare) views_.prepare(first, room, spare.as<double>());
    views_.write(points, first, room, keys, spare.as<double>());
    if (sets_edges) {
      device.sort_rows(keys, spare.data);
      device.upload(ranks.data, ranks_.data(), ranks.bytes());
      order_statistics(device, all.group, keys, ranks.as<Index>(), edges);
    }
    device.sum_rows(edges.size(), points.rows, backend::AtMost{keys, edges.as<double>(), width}, counts);
    for (const double below : download(device, counts)) shares.push_back(below);
  }
  all.group.add_up(shares);
  for (double& share : shares) share /= double(all.rows);
  return shares;
}

double BinnedViews::share_above(const Context& context, const Side& sample, const Side& reference, Views views) {
  BinnedViews two_bins(context, sample, reference, std::move(views), {reference.even.rows - 1});
  static_cast<void>(two_bins.shares_below(reference.even, true));
  return 1 - two_bins.shares_below(sample.even, false).front();
}

Readings BinnedViews::each(Distance::Family family, double risk) {
  if (ranks_.empty()) return Readings(views_.count, {.method = "too few rows to cut into bins"});
  if (reference_below_.empty()) reference_below_ = shares_below(reference_, true);
  const std::vector<double> sample_below = shares_below(sample_, false);
  const std::size_t width = ranks_.size();
  Readings readings;
  for (std::size_t first = 0; first < sample_below.size(); first += width) {
    const auto part = [&](std::span<const double> all) { return all.subspan(first, width); };
    const Bins bins(part(sample_below), double(sample_.rows), part(reference_below_), double(reference_.rows),
                    inflation_);
    readings.push_back(bins.refined_divergence(family, risk));
  }
  return readings;
}

}  // namespace mixula::metrics
