#include "metrics/reference_distances.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <cmath>
#include <limits>

#include "io/npy.hpp"
#include "model/draws.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

using backend::Matrix;

void load(backend::Device& device, const std::filesystem::path& path, const Matrix& sample) {
  constexpr Index values_at_once = Index{1} << 20;
  // The square of a distance has to fit as well.
  const double largest = sample.is_double() ? 1e150 : 1e18;
  io::NpyReader file(path);
  const Index rows_at_once = std::max<Index>(1, values_at_once / sample.columns);
  for (Index first = 0; first < sample.rows; first += rows_at_once) {
    const Index rows = std::min(rows_at_once, sample.rows - first);
    upload(device, file.read_rows(first, rows, largest), sample.row_range(first, rows));
  }
}

}  // namespace

Matrix ReferenceDistances::extents_for(const model::Problem& problem) {
  const Spec& spec = problem.spec;
  if (spec.reference.empty()) return backend::extents(spec.chains, spec.dim, problem.scalar_bytes());
  const io::NpyReader file(spec.reference);
  if (file.columns() != spec.dim) {
    throw InputError(fmt::format("reference = {}: it has {} rows of {} coordinates, but dim = {}",
                                 spec.reference.string(), file.rows(), file.columns(), spec.dim));
  }
  return backend::extents(file.rows(), spec.dim, problem.scalar_bytes());
}

ReferenceDistances::ReferenceDistances(const Context& context)
    : context_(context),
      from_file_(!context.problem.spec.reference.empty()),
      sample_(context.device, extents_for(context.problem)),
      description_(
          fmt::format("{} {}", sample_.view().rows, from_file_ ? "rows of the reference file" : "exact draws")) {
  if (from_file_) {
    load(context.device, context.problem.spec.reference, sample_.view());
  } else {
    model::draw_reference(context.device, context.problem, sample_.view());
  }
  for (const ColumnMoments& column : column_moments(context, sample_.view())) {
    mean_.push_back(column.mean);
    total_variance_ += column.variance;
  }
  centre_.emplace(context.device, mean_);
}

Views ReferenceDistances::random_directions() const {
  return {.count = context_.problem.spec.directions,
          .prepare =
              [this](Index first, const Matrix& directions, double* spare) {
                model::draw_directions(context_.device, context_.problem.spec.seed, first, directions, spare);
              },
          .write = [this](const Matrix& points, const Matrix& directions, const Matrix& keys,
                          double* /*spare*/) { context_.device.project(points, centre_->get(), directions, keys); }};
}

/// The coordinate itself in one dimension, else the distance from the reference's mean.
Views ReferenceDistances::single_view() const {
  return {.prepare = {},
          .write = [this](const Matrix& points, const Matrix& /*room*/, const Matrix& keys, double* spare) {
            backend::Device& device = context_.device;
            const Matrix column = keys.with_columns(1);
            if (points.columns == 1) return device.map(points.rows, 1, backend::CopyColumns{points, 0, column});
            device.sum_rows(points.rows, points.columns, backend::SquaredDistance{points, centre_->get()},
                            {spare, points.rows});
            device.map(points.rows, 1, backend::RaiseToPower{{spare, points.rows}, 0, 0.5, column});
          }};
}

Reading ReferenceDistances::sliced_w2() {
  const Spec& spec = context_.problem.spec;
  if (spec.dim == 1) return wasserstein(2);
  if (!sliced_) sliced_.emplace(context_, sample_.view(), !from_file_, random_directions());
  Reading reading = sliced_->estimate(2, floor_risk);
  // One direction says nothing of how much the next would differ.
  if (spec.directions == 1) reading.standard_error = missing;
  return reading.by(fmt::format("sorted W2 on {} directions against {}", spec.directions, description_));
}

Reading ReferenceDistances::wasserstein(double order) {
  if (!single_) single_.emplace(context_, sample_.view(), !from_file_, single_view());
  const auto sorted = [&](std::string_view subject, double risk) {
    return single_->estimate(order, risk).by(fmt::format("sorted W{} of {} against {}", order, subject, description_));
  };
  if (context_.states.columns == 1) return sorted("the coordinate", floor_risk);
  const Reading radii = sorted("radii", floor_risk / 2);
  const Reading shift = mean_shift(floor_risk / 2);
  // A reference too small for a floor still gives bounds.
  if (std::isnan(radii.floor)) return shift.value > radii.value ? shift : radii;
  return best_bound({radii, shift});
}

Reading ReferenceDistances::mean_shift(double risk) {
  const Matrix& x = context_.states;
  std::vector<double> shift;
  double squared_length = 0;
  for (const ColumnMoments& column : column_moments(context_, x)) {
    shift.push_back(column.mean - mean_[shift.size()]);
    squared_length += shift.back() * shift.back();
  }
  if (!axis_) axis_.emplace(context_.device, backend::extents(1, x.columns));
  upload(context_.device, shift, axis_->view());
  const ColumnMoments along = moments_of(context_, x.rows, [&](const Matrix& values) {
    context_.device.sum_rows(x.rows, x.columns, backend::ComponentAlong{x, centre_->get(), axis_->view().as<double>()},
                             values);
  });
  // Whatever the covariance, a Gaussian's length exceeds this no more often than if it all lay along one line.
  const double null_size = std::sqrt(total_variance_ * (1 / double(x.rows) + 1 / double(sample_.view().rows)));
  const Reading squared{squared_length, 2 * along.mean_reading().standard_error,
                        std::pow(null_size * model::normal_score(1 - risk / 2, risk / 2), 2)};
  return squared.root(2).by("shift of the mean against " + description_);
}

}  // namespace mixula::metrics
