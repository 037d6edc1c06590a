#include "metrics/target_distances.hpp"

#include <fmt/core.h>

#include <cmath>

#include "metrics/bins.hpp"
#include "metrics/moments.hpp"
#include "model/special.hpp"
#include "ranks/order_statistics.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;
using Family = Distance::Family;

TargetDistances::TargetDistances(const Context& context, const model::Problem& problem)
    : context_(context), problem_(&problem), start_is_identical_(problem.start.has_identical_coordinates()) {
  const Index dim = problem.spec.dim;
  const double centre = problem.target.centre;
  const double offset = problem.start.distance_from(centre, dim);
  start_is_centred_ = offset == 0;
  if (centre != 0 || !start_is_centred_) centre_.emplace(context.device, std::vector<double>(dim, centre));
  // The mean of a file is fitted to the rows that would judge it.
  if (start_is_centred_ || problem.start.sample) return;
  std::vector<double> axis(dim);
  for (Index j = 0; j < dim; ++j) axis[j] = (problem.start.mean_of(j) - centre) / offset;
  axis_.emplace(context.device, axis);
}

void TargetDistances::forget_states() {
  for (auto& [view, state] : views_) state.values.clear();
}

void TargetDistances::forget_start() {
  start_is_forgotten_ = true;
  start_is_centred_ = false;
  start_is_identical_ = false;
}

bool TargetDistances::is_isotropic() const {
  const model::Problem& problem = *problem_;
  return start_is_centred_ && problem.target.even &&
         (problem.spec.dim == 1 || (problem.target.radial && problem.scheme.commutes_with_rotations));
}

bool TargetDistances::is_product() const {
  const model::Problem& problem = *problem_;
  return problem.spec.dim == 1 ||
         (start_is_identical_ && problem.target.separable && problem.scheme.acts_by_coordinate);
}

std::optional<TargetDistances::View> TargetDistances::carrying_view(const Distance& distance) const {
  if (is_isotropic()) return View::radius;
  const bool adds_over_coordinates = distance.family == Family::kl || distance.family == Family::renyi2 ||
                                     (distance.family == Family::wasserstein && distance.order == 2);
  if (is_product() && (adds_over_coordinates || problem_->spec.dim == 1)) return View::pooled;
  return std::nullopt;
}

std::vector<TargetDistances::View> TargetDistances::bounding_views(const Distance& distance) const {
  const model::Target& target = problem_->target;
  std::vector<View> views;
  if (target.radial) views.push_back(View::radius);
  if (target.separable) views.push_back(View::pooled);
  if (target.radial && axis_ && distance.family != Family::wasserstein) views.push_back(View::angle);
  if (!target.radial && axis_ && !start_is_identical_) views.push_back(View::coordinate);
  return views;
}

Kind TargetDistances::kind(const Distance& distance) const {
  const bool is_coarse = distance.family == Family::tv || distance.family == Family::renyi2;
  return !is_coarse && carrying_view(distance) ? Kind::exact : Kind::lower_bound;
}

Reading TargetDistances::estimate(const Distance& distance, double risk) {
  if (distance.family == Family::wasserstein && distance.order >= problem_->laws.first_infinite_moment) {
    return {.method = "the target has no moment of this order"};
  }
  if (const std::optional<View> view = carrying_view(distance)) return through(*view, distance, risk);
  std::vector<Bound> bounds;
  for (const View view : bounding_views(distance)) {
    bounds.emplace_back([&, view](double share) { return through(view, distance, share); });
  }
  if (axis_ && distance.family == Family::wasserstein)
    bounds.emplace_back([&](double share) { return mean_shift(share); });
  return best_bound(bounds, risk);
}

Reading TargetDistances::through(View view, const Distance& distance, double risk) {
  ViewState& state = distance.family == Family::renyi2 ? state_of(view) : take(view);
  const Index dim = problem_->spec.dim;
  // Pooling gives the average marginal, and by convexity each distance of the marginals is at least its multiple.
  const bool pools = view == View::pooled && dim > 1;
  const double copies = pools ? double(start_is_identical_ ? dim : pooled_columns()) : 1;

  Reading reading;
  std::string estimator;
  if (distance.family == Family::kl) {
    reading = state.comparison.kl(state.values, risk).times(copies);
    estimator = "quantile fit";
  } else if (distance.family == Family::renyi2) {
    // It is not convex, so only a product's is a multiple.
    reading = binned(view, risk).times(is_product() ? copies : 1);
    estimator = "binned second moment of the density ratio";
  } else if (distance.family == Family::tv) {
    reading = state.comparison.tv(state.values, risk);
    estimator = "Kuiper statistic";
  } else {
    const double order = pools ? std::min(distance.order, 2.0) : distance.order;
    reading = state.comparison.wasserstein(state.values, order, risk).times(std::sqrt(copies));
    estimator = fmt::format("quantile W{}", order);
  }
  if (!reading.method.empty()) return reading;

  std::string subject = "the coordinate";
  if (view == View::radius) subject = "radii";
  if (view == View::angle) subject = "angles to the start";
  if (view == View::coordinate) {
    subject = fmt::format("x[{}]", problem_->start.farthest_from(problem_->target.centre));
  }
  if (pools) subject = fmt::format("{} of {} coordinates pooled", pooled_columns(), dim);
  return reading.by(fmt::format("{} of {} against the target{}", estimator, subject,
                                reading.kind ? " without the points too rare for so many chains" : ""));
}

/// Every Wasserstein distance is at least the distance between the means.
Reading TargetDistances::mean_shift(double risk) {
  const Matrix& x = context_.states.own;
  const ColumnMoments along = moments_of(context_, context_.states, [&](const Matrix& values) {
    context_.device.sum_rows(x.rows, x.columns, backend::ComponentAlong{x, centre_->get(), axis_->get()}, values);
  });
  const double null_error = problem_->laws.coordinate_sd / std::sqrt(context_.states.rows);
  return {std::abs(along.mean), along.mean_reading().standard_error,
          null_error * model::normal_score(1 - risk / 2, risk / 2), "shift of the mean against the target"};
}

Index TargetDistances::pooled_columns() const {
  // The estimate depends on it, so it must not depend on the ranks.
  const Matrix x = context_.states.whole_extents();
  return std::clamp<Index>(workspace_bytes(x) / (2 * x.rows * x.scalar_bytes), 1, x.columns);
}

Reading TargetDistances::binned(View view, double risk) {
  const LawComparison& comparison = state_of(view).comparison;
  const Index n = comparison.grid().n;
  std::vector<double> edges;
  std::vector<double> masses;
  for (const double score : bin_scores(n, 0.125)) {
    edges.push_back(std::pow(comparison.law().value_at_score(score), view == View::radius ? 2 : 1));
    masses.push_back(model::normal_cdf(score));
  }
  if (edges.empty()) return {.method = "too few chains"};
  const Index count = std::ssize(edges);
  const Matrix line = key_extents(view, view == View::radius);
  const auto [keys, spare, placed, counts] = context_.workspace.carve(line, line, extents(count), extents(count));
  write_keys(view, keys, spare);
  upload(context_.device, edges, placed);
  context_.device.sum_rows(count, keys.columns, backend::AtMost{keys, placed.as<double>(), count}, counts);
  std::vector<double> shares = download(context_.device, counts);
  context_.states.group.add_up(shares);
  for (double& share : shares) share /= double(n);
  return Bins(shares, double(n), masses, HUGE_VAL).divergence(Family::renyi2, risk);
}

Matrix TargetDistances::key_extents(View view, bool is_wide) const {
  const Index n = context_.states.own.rows * (view == View::pooled ? pooled_columns() : 1);
  return extents(1, n, is_wide || view == View::angle ? int(sizeof(double)) : context_.states.scalar_bytes);
}

TargetDistances::ViewState& TargetDistances::state_of(View view) {
  const Spread& x = context_.states;
  const bool of_coordinates = view == View::pooled || view == View::coordinate;
  const Index n = x.rows * (view == View::pooled ? pooled_columns() : 1);
  if (!views_.contains(view)) {
    const model::TargetLaws& laws = problem_->laws;
    LawComparison comparison(
        view == View::angle ? model::cotangent_law(x.columns) : (of_coordinates ? *laws.coordinate : *laws.radius), n);
    backend::Uploaded ranks(context_.device, comparison.grid().ranks);
    views_.emplace(view, ViewState{std::move(comparison), std::move(ranks), {}});
  }
  return views_.at(view);
}

std::vector<double> TargetDistances::sorted_keys(View view, bool is_wide) {
  const ViewState& state = state_of(view);
  const Matrix line = key_extents(view, is_wide);
  const auto [keys, spare, sketch] =
      context_.workspace.carve(line, line, extents(1, Index(state.comparison.grid().ranks.size())));
  write_keys(view, keys, spare);
  context_.device.sort_rows(keys, spare.data);
  order_statistics(context_.device, context_.states.group, keys, state.ranks.get(), sketch);
  return download(context_.device, sketch);
}

TargetDistances::ViewState& TargetDistances::take(View view) {
  ViewState& state = state_of(view);
  if (!state.values.empty()) return state;
  // The square of a radius can leave the range of float32 where the radius does not.
  constexpr double least_narrow_sd = 1e-12;
  state.values = sorted_keys(view, view == View::radius && problem_->laws.coordinate_sd < least_narrow_sd);
  if (view == View::radius) {
    if (std::isinf(state.values.back())) state.values = sorted_keys(view, true);
    for (double& value : state.values) value = std::sqrt(value);
  }
  return state;
}

void TargetDistances::write_keys(View view, const Matrix& keys, const Matrix& spare) {
  backend::Device& device = context_.device;
  const Matrix& x = context_.states.own;
  const backend::SquaredDistance squared_radius{x, centre_ ? centre_->get() : nullptr};
  if (view == View::radius) return device.sum_rows(x.rows, x.columns, squared_radius, keys);
  if (view == View::angle) {
    device.sum_rows(x.rows, x.columns, squared_radius, spare);
    device.sum_rows(x.rows, x.columns, backend::ComponentAlong{x, centre_->get(), axis_->get()}, keys);
    return device.map(x.rows, 1, backend::Cotangent{keys.as<double>(), spare.as<double>()});
  }
  const Index first = view == View::pooled ? 0 : problem_->start.farthest_from(problem_->target.centre);
  const Matrix columns = keys.with_columns(keys.columns / x.rows);
  device.map(columns.rows, columns.columns, backend::CopyColumns{x, first, columns});
}

}  // namespace mixula::metrics
