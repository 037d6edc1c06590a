#include "metrics/reference_distances.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "metrics/view_costs.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

using backend::Matrix;
using Family = Distance::Family;

/// A bound looks at no more coordinates than this.
constexpr Index most_marginals = 1024;

std::vector<double> mean_of(const Context& context, const Side& side, const std::vector<ColumnMoments>& of_even_rows) {
  if (side.is_weighted()) {
    CloudWork work(context.device, side.even.columns);
    return work.extent_of(work.spread(side.given, context.workspace.carve(Cloud::lists(side.given.points.rows))[0]))
        .mean;
  }
  std::vector<double> mean;
  mean.reserve(of_even_rows.size());
  for (const ColumnMoments& column : of_even_rows) mean.push_back(column.mean);
  return mean;
}

std::string estimator_of(const Distance& distance) {
  if (distance.family == Family::wasserstein) return fmt::format("sorted W{}", distance.order);
  if (distance.family == Family::tv) return "binned Kuiper statistic";
  return distance.family == Family::kl ? "binned KL" : "binned second moment of the density ratio";
}

}  // namespace

ReferenceDistances::ReferenceDistances(const Context& context, StateMoments& moments, Side sample, Side reference,
                                       PotentialValues* potential)
    : context_(context),
      moments_(&moments),
      sample_(std::move(sample)),
      reference_(std::move(reference)),
      potential_(potential),
      columns_(column_moments(context, reference_.even)),
      mean_(mean_of(context, reference_, columns_)),
      centre_(context.device, mean_),
      axis_(context.device, backend::extents(1, context.states.columns)) {}

void ReferenceDistances::forget_states() {
  if (projection_) projection_->forget_states();
}

double ReferenceDistances::noise_of_mean() const {
  double variance = 0;
  for (const ColumnMoments& column : columns_) variance += column.variance;
  return variance * (1 / sample_.effective_rows() + 1 / reference_.effective_rows());
}

Views ReferenceDistances::views_of(View view) {
  backend::Device& device = context_.device;
  const Spread& x = context_.states;
  if (view == View::radius) return radii(device, centre_.get());
  if (view == View::energy) {
    return values_of(device, [this](const Matrix& points, double* out) { potential_->write_energies(points, out); });
  }
  if (view == View::directions) {
    Views views =
        random_directions(device, centre_.get(), backend::extents(context_.spec.directions, x.columns, x.scalar_bytes),
                          context_.spec.seed);
    // Rounding adds grain^2 / 6 to a cost that noise alone makes about three times that of the mean's error, and so
    // moves a distance by 1e-4 of the floor. That needs many rows for the errors to cancel, and float64 asks for none.
    constexpr Index fewest_rows = 3000;
    if (x.scalar_bytes == sizeof(float) && std::min(x.rows, reference_.even.rows) >= fewest_rows) {
      views.grain = std::sqrt(3.6e-3 * noise_of_mean() / double(x.columns));
    }
    return views;
  }
  return coordinates(device, view == View::all_coordinates ? x.columns : std::min(x.columns, most_marginals));
}

SampleTransport& ReferenceDistances::transport(View view) {
  if (!transports_.contains(view)) transports_.try_emplace(view, context_, sample_, reference_, views_of(view));
  return transports_.at(view);
}

BinnedViews& ReferenceDistances::bins(View view) {
  if (!bins_.contains(view)) bins_.try_emplace(view, context_, sample_, reference_, views_of(view));
  return bins_.at(view);
}

GaussianFits& ReferenceDistances::fits() {
  if (!fits_) fits_.emplace(fit_moments(context_.device, context_.workspace, reference_.even));
  return *fits_;
}

Reading ReferenceDistances::named(const Reading& reading, const Distance& distance, std::string_view subject) const {
  if (!reading.method.empty()) return reading;
  return reading.by(fmt::format("{} of {} against {}", estimator_of(distance), subject, reference_.description));
}

Reading ReferenceDistances::through(View view, const Distance& distance, double risk, std::string_view subject) {
  return named(distance.family == Family::wasserstein ? transport(view).estimate(distance.order, risk)
                                                      : bins(view).each(distance.family, risk).front(),
               distance, subject);
}

Reading ReferenceDistances::of_radii(const Distance& distance, double risk) {
  Reading reading = through(View::radius, distance, risk, "radii");
  if (distance.family != Family::wasserstein) return reading;
  // The centre was fitted to the reference, so those rows are nearer to it than others of their law, by this much.
  double variance = 0;
  for (const ColumnMoments& column : columns_) variance += column.variance;
  reading.floor = std::hypot(reading.floor, 2 * std::sqrt(variance) / reference_.effective_rows());
  if (!reference_.is_random) return reading;
  // The centre has an error too, which matters along the line between the means.
  std::vector<double> shift = aim_at_sample();
  const double step = error_along_axis(reference_) / dot(shift, shift);
  if (!std::isfinite(step)) return reading;
  for (std::size_t j = 0; j < shift.size(); ++j) shift[j] = mean_[j] + step * shift[j];
  upload(context_.device, shift, axis_.view());
  const Views displaced = radii(context_.device, axis_.view().as<double>());
  const double cost = view_costs(context_, sample_, reference_, displaced, distance.order).front();
  reading.standard_error = std::hypot(reading.standard_error, std::pow(cost, 1 / distance.order) - reading.value);
  return reading;
}

Readings ReferenceDistances::of_marginals(const Distance& distance) {
  const View view = context_.states.columns > most_marginals ? View::all_coordinates : View::first_coordinates;
  Readings readings = distance.family == Family::wasserstein ? transport(view).each(distance.order, floor_risk)
                                                             : bins(view).each(distance.family, floor_risk);
  for (Reading& reading : readings) reading = named(reading, distance, "the coordinate");
  return readings;
}

Reading ReferenceDistances::of_projection(const Distance& distance, double risk) {
  if (context_.states.columns == 1) return through(View::first_coordinates, distance, risk, "the coordinate");
  if (!FittedProjection::suits(context_.states.whole_extents(), reference_.even.whole_extents()))
    return {.method = "too few rows to fit a direction"};
  if (!projection_) projection_.emplace(context_, reference_, centre_.get());
  return named(projection_->estimate(distance, risk), distance, "a projection fitted on the other halves");
}

Reading ReferenceDistances::sliced_w2() {
  const Index count = context_.spec.directions;
  if (context_.states.columns == 1) return of_projection({Family::wasserstein, 2}, floor_risk);
  Reading reading = transport(View::directions).estimate(2, floor_risk);
  // One direction says nothing of how much the next would differ.
  if (count == 1) reading.standard_error = missing;
  return reading.by(fmt::format("sorted W2 on {} directions against {}", count, reference_.description));
}

Reading ReferenceDistances::best_marginal(const Distance& distance, double risk) {
  const Index count = std::min(context_.states.columns, most_marginals);
  Readings readings = bins(View::first_coordinates).each(distance.family, risk / double(count));
  for (Index j = 0; j < count; ++j) readings[j] = named(readings[j], distance, fmt::format("x[{}]", j));
  return best_bound(readings);
}

/// Squared distances add over coordinates, and under order 2 a norm is at least sqrt(dim) times the power mean.
Reading ReferenceDistances::summed_marginals(double order, double risk) {
  const Index count = std::min(context_.states.columns, most_marginals);
  const Distance lower{Family::wasserstein, std::min(order, 2.0)};
  const Reading mean = transport(View::first_coordinates).less_noise(lower.order, risk);
  return named(mean, lower, fmt::format("{} marginals together", count)).times(std::sqrt(count));
}

Reading ReferenceDistances::of_energies(const Distance& distance, double risk) {
  if (!energies_are_finite_) energies_are_finite_ = std::isfinite(potential_->energy_moments(reference_.even).mean);
  if (!*energies_are_finite_ || !std::isfinite(potential_->energy_of_states().mean))
    return {.method = "the energy is not finite"};
  return through(View::energy, distance, risk, "energies");
}

std::vector<double> ReferenceDistances::aim_at_sample() {
  std::vector<double> shift;
  for (const ColumnMoments& column : moments_->columns()) {
    shift.push_back(column.mean - columns_[shift.size()].mean);
  }
  upload(context_.device, shift, axis_.view());
  return shift;
}

double ReferenceDistances::error_along_axis(const Side& side) const {
  const Matrix& points = side.even.own;
  const backend::ComponentAlong along{points, centre_.get(), axis_.view().as<double>()};
  const auto fill = [&](const Matrix& values) { context_.device.sum_rows(points.rows, points.columns, along, values); };
  const Context of_side{context_.device, context_.workspace, context_.spec, side.even, &side.dependence};
  return moments_of(of_side, side.even, fill).mean_reading().standard_error;
}

Reading ReferenceDistances::mean_shift(double risk) {
  const std::vector<double> shift = aim_at_sample();
  const double error = std::hypot(error_along_axis(sample_), reference_.is_random ? error_along_axis(reference_) : 0);
  // Whatever the covariance, a Gaussian's length exceeds this no more often than if it all lay along one line.
  const Reading squared{dot(shift, shift), 2 * error,
                        noise_of_mean() * std::pow(model::normal_score(1 - risk / 2, risk / 2), 2)};
  return squared.less_noise(noise_of_mean()).root(2).by("shift of the mean against " + reference_.description);
}

/// A chain that is stuck somewhere wrong makes its sample worth so few draws that every other floor is out of reach.
/// But however its rows depend, a perfect sample has on average 1/m of them beyond the m of the reference, so this
/// floor can come from Markov's inequality.
Reading ReferenceDistances::of_strays(Family family, double risk) {
  const double expected = 1 / reference_.effective_rows();
  // The target's own mass out there is seldom more.
  const double mass = 3 * expected;
  if (!(expected < risk)) return {.method = "too few independent rows"};
  const auto divergence = [&](double share) {
    if (share <= mass) return 0.0;
    if (family == Family::tv) return share - mass;
    return share * std::log(share / mass) + (share < 1 ? (1 - share) * std::log((1 - share) / (1 - mass)) : 0);
  };
  const double share = BinnedViews::share_above(context_, sample_, reference_, views_of(View::radius));
  const double error = std::sqrt(share * (1 - share) / sample_.effective_rows());
  return {.value = divergence(share),
          .standard_error = std::hypot((divergence(std::min(share + error, 1.0)) - divergence(share - error)) / 2,
                                       family == Family::tv ? expected : share),
          .floor = divergence(expected / risk),
          .method = "share of the rows farther out than all " + reference_.description,
          .is_capped = family != Family::tv};
}

/// In a coordinate in which the reference varies.
bool ReferenceDistances::sample_has_atom() const {
  const std::vector<ColumnMoments>& own = moments_->columns();
  for (std::size_t j = 0; j < own.size(); ++j) {
    if (own[j].variance == 0 && columns_[j].variance > 0) return true;
  }
  return false;
}

bool ReferenceDistances::reference_has_heavy_tails() const {
  const double most_kurtosis = std::max(20.0, std::sqrt(double(reference_.even.rows)) / 2);
  return std::ranges::any_of(columns_, [&](const ColumnMoments& column) {
    return column.fourth > most_kurtosis * column.variance * column.variance;
  });
}

/// By the skewness and the kurtosis of each coordinate.
bool ReferenceDistances::reference_looks_normal() const {
  constexpr double most_errors = 5;
  return std::ranges::all_of(columns_, [&](const ColumnMoments& column) {
    const double skewness = column.third / std::pow(column.variance, 1.5);
    const double excess = column.fourth / (column.variance * column.variance) - 3;
    return std::abs(skewness) < most_errors * std::sqrt(6 / column.count) &&
           std::abs(excess) < most_errors * std::sqrt(24 / column.count);
  });
}

/// Rows alone say nothing of the reference's density where it has none. But if its law is normal, KL is at least that
/// of the sample's Gaussian fit, or of any one coordinate's. That rests on tails that were not seen, so it is a proxy.
Reading ReferenceDistances::beyond_cap(const Reading& capped) {
  if (!reference_looks_normal()) return capped;
  Reading fitted;
  if (context_.states.columns <= widest_dense_bound) fitted = fits().kl(moments_->fit());
  if (std::isnan(fitted.value)) {
    for (std::size_t j = 0; const ColumnMoments& own : moments_->columns()) {
      const ColumnMoments& other = columns_[j++];
      const double ratio = own.variance / other.variance;
      const double shift = std::pow(own.mean - other.mean, 2) / other.variance;
      const double value = (ratio + shift - 1 - std::log(ratio)) / 2;
      const double variance = (shift * ratio + std::pow(ratio - 1, 2) / 2) / own.count +
                              (shift + std::pow(ratio + shift - 1, 2) / 2) / other.count;
      if (std::isfinite(value) && !(value <= fitted.value))
        fitted = {value, std::sqrt(variance), capped.floor, fmt::format("Gaussian KL of x[{}]", j - 1)};
    }
  }
  if (!(fitted.value > std::max(capped.value, fitted.floor))) return capped;
  fitted.kind = Kind::proxy;
  return fitted.by(fitted.method + " since the sample is beyond the bins and the reference looks normal");
}

Reading ReferenceDistances::best(const Distance& distance, double risk) {
  const Index dim = context_.states.columns;
  const bool is_transport = distance.family == Family::wasserstein;
  if (is_transport && dim == 1) return of_projection(distance, risk);
  // A target has a density. A file alone may be of a discrete law.
  if (!is_transport && potential_ != nullptr && sample_has_atom()) {
    return {.value = distance.family == Family::tv ? 1 : HUGE_VAL, .method = "point mass"};
  }

  std::vector<Bound> bounds;
  // With fewer rows than coordinates, a sample is clearly nearer to its own mean than any other is.
  if (dim > 1 && double(dim) <= reference_.effective_rows())
    bounds.emplace_back([&](double share) { return of_radii(distance, share); });
  if (is_transport) {
    bounds.emplace_back([&](double share) { return mean_shift(share); });
    bounds.emplace_back([&](double share) { return summed_marginals(distance.order, share); });
  } else {
    bounds.emplace_back([&](double share) { return best_marginal(distance, share); });
  }
  if (!is_transport && potential_ != nullptr) {
    bounds.emplace_back([&](double share) { return of_energies(distance, share); });
  }
  if (!is_transport && sample_.dependence.exists() && double(dim) <= reference_.effective_rows())
    bounds.emplace_back([&](double share) { return of_strays(distance.family, share); });
  if (sample_.dependence.exists() || reference_.dependence.exists()) return best_bound(bounds, risk);

  if (dim > 1) bounds.emplace_back([&](double share) { return of_projection(distance, share); });
  if (is_transport && distance.order >= 2 && dim <= widest_dense_bound) {
    bounds.emplace_back([&](double share) { return fits().bures_bound(moments_->fit(), share, reference_.is_random); });
  }
  // The entropy bound is to the potential's law, which a file need not have. Renyi's divergence is at least KL.
  const bool has_density = potential_ != nullptr && context_.spec.reference.empty();
  if (!is_transport && has_density && distance.family != Family::tv) {
    if (!entropy_) entropy_.emplace(context_, *potential_, reference_.even);
    bounds.emplace_back([&](double share) { return (*entropy_)(*moments_, share); });
  }
  const Reading best = best_bound(bounds, risk);
  return best.is_capped && !has_density && distance.family == Family::kl ? beyond_cap(best) : best;
}

}  // namespace mixula::metrics
