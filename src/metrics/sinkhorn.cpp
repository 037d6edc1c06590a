#include "metrics/sinkhorn.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "input/checks.hpp"
#include "model/shuffle.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

/// What takes a cloud into units of sqrt(epsilon). Only single points have no epsilon, and any unit suits them.
double factor_for(double epsilon) { return epsilon > 0 ? 1 / std::sqrt(epsilon) : 1; }

}  // namespace

/// Storage for two sides, of which only the matrices are set.
struct SinkhornDivergence::Room {
  TransportSide first;
  TransportSide second;
  Matrix first_lists;
  Matrix second_lists;
  Matrix scratch;
};

SinkhornDivergence::SinkhornDivergence(backend::Device& device, backend::Workspace& workspace, const Sample& reference,
                                       const SinkhornOptions& options)
    : work_(device, reference.points.columns),
      workspace_(&workspace),
      options_(options),
      reference_rows_(reference.all_rows()),
      points_(device, extents(limited_rows(reference.points, options.most_rows), reference.points.columns,
                              reference.points.scalar_bytes)),
      lists_(device, Cloud::lists(points_.view().rows)),
      vectors_(device, TransportSide::vector_extents(points_.view().rows)) {
  require_positive("epsilon", options.epsilon);
  work_.check(reference, "reference");
  const Cloud cloud = work_.spread(reference, lists_.view());
  extent_ = work_.extent_of(cloud);
  epsilon_ = options.epsilon * 2 * extent_.variance;
  if (!std::isfinite(epsilon_)) return;
  reference_ = solve_own(carve(0), cloud, {extent_.mean, factor_for(epsilon_)}, {{}, points_.view(), vectors_.view()});
  // From here on the copy stands in for the reference, and its mean for the origin.
  std::ranges::fill(reference_.mean, 0);
  Cloud& kept = reference_.side.cloud;
  kept.source = points_.view();
  device.map_cloud(kept.size, 1, backend::SpreadRows{nullptr, kept.size, kept.size, kept.chosen});
  const std::vector<double> weights =
      reference.weights.rows == 0 ? std::vector<double>(kept.size, 1) : download(device, {kept.weights, kept.size});
  for (Index row = 0; row < kept.size; ++row) {
    if (weights[row] > 0) weighty_rows_.push_back(double(row));
  }
}

SinkhornDivergence::Room SinkhornDivergence::carve(Index size) {
  const Matrix& others = points_.view();
  const auto [first, first_vectors, first_lists, second, second_vectors, second_lists, scratch] = workspace_->carve(
      extents(size, others.columns, others.scalar_bytes), TransportSide::vector_extents(size), Cloud::lists(size),
      others, vectors_.view(), lists_.view(), EntropicSolver::scratch_extents(std::max(size, others.rows)));
  return {{{}, first, first_vectors}, {{}, second, second_vectors}, first_lists, second_lists, scratch};
}

SinkhornDivergence::Solved SinkhornDivergence::solve_own(const Room& room, const Cloud& cloud, const Frame& frame,
                                                         const TransportSide& storage) {
  Solved solved{{cloud, storage.points.row_range(0, cloud.size), storage.vectors}, frame.centre};
  for (double& coordinate : solved.mean) coordinate *= frame.factor;
  work_.place(cloud, frame, solved.side.points);
  EntropicSolver(work_, room.scratch, options_.most_iterations).solve_own(solved.side);
  return solved;
}

/// Under this cost a shift changes no plan and adds its squared length, so each cloud is solved about its own mean.
Reading SinkhornDivergence::divergence(const Room& room, const Solved& a, const Solved& b) {
  EntropicSolver(work_, room.scratch, options_.most_iterations).solve_cross(a.side, b.side);
  std::vector<double> shift(a.mean.size());
  std::ranges::transform(a.mean, b.mean, shift.begin(), std::minus{});
  double value = std::inner_product(shift.begin(), shift.end(), shift.begin(), 0.0);
  double variance = 0;
  for (const auto& [side, sign] : {std::pair{&a.side, 1.0}, std::pair{&b.side, -1.0}}) {
    double* along = line(room.scratch, 0);
    work_.project(side->points, shift, along);
    value += work_.average(side->cloud, {{{1, side->cross()}, {-1, side->own()}}}).mean;
    variance +=
        work_.average(side->cloud, {{{1, side->cross()}, {-1, side->own()}, {2 * sign, along}}}).variance_of_mean;
  }
  return {std::max(value, 0.0), std::sqrt(variance)};
}

Reading SinkhornDivergence::between_parts(const Room& room, Index first_size, Index second_size) {
  const Cloud& whole = reference_.side.cloud;
  const Sample source{whole.source, {whole.weights, whole.size}};
  std::vector<double> order = weighty_rows_;
  std::mt19937_64 random(first_size);
  const auto part = [&](Index from, Index size, Matrix lists, const TransportSide& storage) {
    lists.columns = size;
    upload(work_.device(), std::span(order).subspan(from, size), lists.row_range(0, 1));
    const Cloud cloud = work_.weigh(source, lists);
    return solve_own(room, cloud, {work_.extent_of(cloud).mean, 1}, storage);
  };
  double values = 0;
  double variances = 0;
  for (int split = 0; split < options_.splits; ++split) {
    model::shuffle(order, random);
    const Solved first = part(0, first_size, room.first_lists, room.first);
    const Reading reading = divergence(room, first, part(first_size, second_size, room.second_lists, room.second));
    values += reading.value;
    variances += reading.standard_error * reading.standard_error;
  }
  return {values / options_.splits, std::sqrt(variances / options_.splits)};
}

/// A perfect sample's value falls like 1/n in few dimensions and hardly at all in many, so the rate is measured: the
/// reference is split in the proportion of the two sizes, and again at half of that.
double SinkhornDivergence::floor_for(const Room& room, Index size) {
  constexpr Index least_part = 4;
  constexpr double margin = 1.645;
  const auto rows = Index(weighty_rows_.size());
  // A sample larger than the reference gets the floor of one as large, which is too high.
  const double scale = double(rows) / double(rows + std::min(size, rows));
  const Index first_size = rows - Index(std::ceil(scale * double(rows)));
  if (options_.splits < 1 || first_size < least_part) return missing;
  const Reading larger = between_parts(room, first_size, rows - first_size);
  const Reading smaller = between_parts(room, first_size / 2, (rows - first_size) / 2);
  const double rate = larger.value > 0 ? std::clamp(std::log2(smaller.value / larger.value), 0.0, 1.0) : 0;
  return larger.value * std::pow(scale, rate) + margin * larger.standard_error * std::sqrt(scale);
}

Reading SinkhornDivergence::operator()(const Sample& sample) {
  work_.check(sample, "sample");
  const Room room = carve(limited_rows(sample.points, options_.most_rows));
  const Cloud cloud = work_.spread(sample, room.first_lists);
  const Index rows = reference_.side.cloud.size;
  const Extent extent = work_.extent_of(cloud);
  // Against a far wider sample, the reference's epsilon would be lost in the rounding of the costs.
  const double epsilon = std::max(epsilon_, options_.epsilon * 2 * extent.variance / 16);
  if (!std::isfinite(epsilon + extent.variance)) return {.method = "overflows float64"};

  const double factor = factor_for(epsilon);
  Solved a = solve_own(room, cloud, {extent.mean, factor}, room.first);
  for (std::size_t j = 0; j < a.mean.size(); ++j) a.mean[j] = (extent.mean[j] - extent_.mean[j]) * factor;
  const Frame rescaled{reference_.mean, factor / factor_for(epsilon_)};
  Reading reading =
      divergence(room, a,
                 epsilon == epsilon_ ? reference_ : solve_own(room, reference_.side.cloud, rescaled, room.second))
          .times(1 / (factor * factor));

  // Two single points have nothing but their distance; the rest was rounding.
  if (epsilon == 0) reading = {std::inner_product(a.mean.begin(), a.mean.end(), a.mean.begin(), 0.0), 0};

  if (const auto size = Index(std::round(1 / cloud.concentration)); size != floor_size_) {
    floor_ = floor_for(room, size) * epsilon_;
    floor_size_ = size;
  }
  reading.floor = floor_;
  return reading.by(fmt::format("Sinkhorn divergence with epsilon {:.6g} on {} against {}", epsilon,
                                rows_used(cloud.size, sample.all_rows()), rows_used(rows, reference_rows_)));
}

}  // namespace mixula::metrics
