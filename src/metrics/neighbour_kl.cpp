#include "metrics/neighbour_kl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Halving;
using backend::Matrix;
using backend::Nearest;

constexpr Index least_searched_rows = Index{2} * Halving::groups;
constexpr int ways = Halving::groups - 1;

/// The spare columns keep rows of a power-of-two length from sharing a few cache sets.
Matrix nearest_extents(Index size) { return extents(Index{Halving::groups} * Nearest::width, size + 8); }

double rows_in(int half, Index size) {
  const Halving halving{size};
  Index rows = 0;
  for (int group = 0; group < Halving::groups; ++group) {
    if (Halving::holds(half, group)) rows += halving.first_of(group + 1) - halving.first_of(group);
  }
  return double(rows);
}

/// The estimate within one half, whose rows had `others` to choose from in the other sample.
double estimate(double own_log_volume, double cross_log_volume, double rows, double others) {
  return cross_log_volume - own_log_volume + std::log(others / (rows - 1));
}

}  // namespace

NeighbourKl::NeighbourKl(backend::Device& device, backend::Workspace& workspace, const Matrix& reference,
                         Index most_rows, Index drawn_from)
    : work_(device, reference.columns),
      workspace_(&workspace),
      most_rows_(most_rows),
      reference_rows_(std::max(reference.rows, drawn_from)),
      points_(device, extents(limited_rows(reference, most_rows), reference.columns, reference.scalar_bytes)),
      lists_(device, Cloud::lists(points_.view().rows)),
      thinned_(device, points_.view()) {
  work_.check({reference}, "reference");
  const Cloud original = work_.spread({reference}, lists_.view());
  frame_ = Frame::around(work_.extent_of(original));
  work_.place(original, frame_, points_.view());
  const Cloud copy = work_.spread({points_.view()}, lists_.view());
  reference_ = without_repeats(copy, points_.view(), workspace.carve(extents(Nearest::width, copy.size))[0]);
}

/// Equal rows have equal projections, so one sort usually shows that there are none.
bool NeighbourKl::may_have_repeats(const Matrix& points, const Matrix& scratch) {
  std::vector<double> axis(points.columns);
  for (Index j = 0; j < points.columns; ++j) axis[j] = std::sin(double(j + 1));
  double* along = line(scratch, 0);
  double* falls = line(scratch, 1);
  work_.project(points, axis, along);
  work_.device().sort_rows({along, 1, points.rows}, falls);
  const Index gaps = points.rows - 1;
  work_.device().map_cloud(gaps, 1, backend::StoreBlend{{{{1, along}, {-1, along + 1}}}, falls});
  return work_.sums(1, gaps, backend::UnfitEntries{{falls, 1, gaps}})[0] < double(gaps);
}

Cloud NeighbourKl::without_repeats(Cloud cloud, const Matrix& points, const Matrix& scratch) {
  if (points.rows < 2 || !may_have_repeats(points, scratch)) return cloud;
  backend::Device& device = work_.device();
  device.reduce_pairs(points, points, Nearest{}, scratch);
  device.map_cloud(cloud.size, 1, backend::StrikeRepeats{line(scratch, Nearest::count), cloud.chosen});
  const Matrix chosen{cloud.chosen, 1, cloud.size};
  device.sort_rows(chosen, scratch.data);
  const auto repeats = Index(work_.sums(1, cloud.size, backend::UnfitEntries{chosen})[0]);
  cloud.chosen += repeats;
  cloud.size -= repeats;
  return cloud;
}

void NeighbourKl::thin(Cloud cloud, const Frame& frame, const Matrix& to, double* spare) {
  work_.device().map_cloud(to.rows, 1, backend::SpreadRows{cloud.chosen, cloud.size, to.rows, spare});
  cloud.chosen = spare;
  cloud.size = to.rows;
  work_.place(cloud, frame, to);
}

/// Group by group, so that the neighbours within any half follow without another pass.
void NeighbourKl::find_nearest(const Matrix& points, const Matrix& others, const Matrix& nearest) {
  const Halving halving{others.rows};
  for (int group = 0; group < Halving::groups; ++group) {
    const Index first = halving.first_of(group);
    work_.device().reduce_pairs(points, others.row_range(first, halving.first_of(group + 1) - first), Nearest{},
                                nearest.row_range(Index{group} * Nearest::width, Nearest::width));
  }
}

std::vector<double> NeighbourKl::log_volumes(const Matrix& nearest, Index size, bool across) {
  std::vector<double> means = work_.sums(Halving::halves, size, backend::NeighbourLogs{nearest, {size}, across});
  for (int half = 0; half < Halving::halves; ++half) {
    means[half] *= double(points_.view().columns) / 2 / rows_in(half, size);
  }
  return means;
}

/// Each half of the reference against the other is a perfect sample of half the size, with twice the variance.
void NeighbourKl::prepare(Index size, const Matrix& nearest, double* spare) {
  constexpr double student_quantile = 1.753;  // 95%, with a degree of freedom for each way to halve.
  const Matrix points = thinned_.view().row_range(0, size);
  thin(reference_, {std::vector<double>(points.columns), 1}, points, spare);
  find_nearest(points, points, nearest);
  const std::vector<double> own = log_volumes(nearest, size, false);
  const std::vector<double> cross = log_volumes(nearest, size, true);
  double squares = 0;
  for (int half = 2; half < Halving::halves; ++half) {
    const double rows = rows_in(half, size);
    squares += std::pow(estimate(own[half], cross[half], rows, double(size) - rows), 2);
  }
  floor_ = student_quantile * std::sqrt(squares / (2 * ways) / 2);
  prepared_size_ = size;
}

Reading NeighbourKl::operator()(const Matrix& sample, Index drawn_from) {
  work_.check({sample}, "sample");
  const Index taken = limited_rows(sample, most_rows_);
  const auto [room, lists, spare, nearest] =
      workspace_->carve(extents(taken, sample.columns, points_.view().scalar_bytes), Cloud::lists(taken),
                        extents(1, taken), nearest_extents(taken));
  const Cloud cloud = work_.spread({sample}, lists);
  work_.place(cloud, frame_, room);
  const Cloud distinct = without_repeats(cloud, room, nearest);
  const Index size = std::min(distinct.size, reference_.size);
  if (size < least_searched_rows) {
    return {.method = fmt::format("too few distinct rows: {} and {} where each sample needs {}", distinct.size,
                                  reference_.size, least_searched_rows)};
  }
  if (size != prepared_size_) prepare(size, nearest, line(spare, 0));

  const Matrix points = room.row_range(0, size);
  thin(distinct, frame_, points, line(spare, 0));
  find_nearest(points, points, nearest);
  const std::vector<double> own = log_volumes(nearest, size, false);
  find_nearest(points, thinned_.view().row_range(0, size), nearest);
  const std::vector<double> cross = log_volumes(nearest, size, false);
  const auto in_half = [&, size](int half) {
    return estimate(own[half], cross[half], rows_in(half, size), rows_in(half, size));
  };
  if (!std::isfinite(in_half(0))) return {.method = overflow_in(points_.view())};
  // Neighbours are shared, so rows are not independent; the two sides of a halving are.
  double squared_gaps = 0;
  for (int way = 1; way <= ways; ++way) squared_gaps += std::pow(in_half(2 * way) - in_half(2 * way + 1), 2);

  std::string method =
      fmt::format("{}th neighbours of {} against {}", Nearest::count,
                  rows_used(size, std::max(sample.rows, drawn_from)), rows_used(size, reference_rows_));
  if (const Index repeats = taken - distinct.size + points_.view().rows - reference_.size; repeats > 0) {
    method += fmt::format(" with {} repeated rows left out", repeats);
  }
  return {in_half(0), std::sqrt(squared_gaps / ways / 4), floor_, method};
}

}  // namespace mixula::metrics
