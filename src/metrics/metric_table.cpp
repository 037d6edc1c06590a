// The table of metrics.
#include "metrics/metric_table.hpp"

#include <cmath>

#include "input/checks.hpp"
#include "metrics/chain_moments.hpp"
#include "metrics/marginal_shapes.hpp"
#include "metrics/weighted_summaries.hpp"

namespace mixula::metrics {
namespace {

using Family = Distance::Family;
using DistanceOf = std::function<Distance(const Spec&)>;

DistanceOf fixed(Family family, double order = 1) {
  return [=](const Spec& /*spec*/) { return Distance{family, order}; };
}

Distance of_order_beta(const Spec& spec) { return {Family::wasserstein, spec.beta.value_or(2)}; }

Reading of_independent_rows(Estimators& estimators, const Distance& distance, double risk) {
  if (is_to_sample(estimators.problem())) return estimators.to_reference().best(distance, risk);
  TargetDistances& to_target = estimators.to_target();
  if (!to_target.is_blind_to(distance)) return to_target.estimate(distance, risk);
  Reading by_laws = to_target.estimate(distance, risk / 2);
  if (std::isnan(by_laws.value)) return by_laws;
  return best_bound({std::move(by_laws), estimators.to_reference().best(distance, risk / 2)});
}

Reading from_thinned_rows(const Reading& reading) { return reading.by(reading.method + " after thinning"); }

Reading best_estimate(Estimators& all, const Distance& distance) {
  if (!all.has_dependent_rows()) return of_independent_rows(all, distance, floor_risk);
  const auto thinned = [&](double risk) {
    return from_thinned_rows(of_independent_rows(all.independent(), distance, risk));
  };
  const bool is_transport = distance.family == Family::wasserstein;
  const bool thinning_serves = all.has_independent_rows(32);
  if (!is_to_sample(all.problem())) {
    // Chains that keep their symmetry have no reference at hand.
    if (!all.past().start_is_forgotten || (thinning_serves && !all.to_target().is_blind_to(distance)))
      return thinned(floor_risk);
    if (is_transport && distance.order >= all.problem()->laws.first_infinite_moment)
      throw Unavailable("the target has no moment of this order");
  }
  if (is_transport && all.spec().dim == 1) return all.to_reference().best(distance, floor_risk);
  Readings bounds{all.to_reference().best(distance, thinning_serves ? floor_risk / 2 : floor_risk)};
  bounds.front().kind = Kind::lower_bound;
  if (thinning_serves) bounds.push_back(thinned(floor_risk / 2));
  return best_bound(bounds);
}

Metric with(Allowance allowance, Metric metric) {
  metric.allowance = allowance;
  return metric;
}

/// A distance to the target that exists only if that has a moment of this distance's order. One to a file always does.
Metric needing_moment(const DistanceOf& distance, Metric metric) {
  metric.estimate = [distance, estimate = std::move(metric.estimate)](Estimators& all) {
    const Distance own = distance(all.spec());
    if (own.family == Family::wasserstein && all.problem() != nullptr && all.spec().reference.empty() &&
        own.order >= all.problem()->laws.first_infinite_moment) {
      throw Unavailable("the target has no moment of this order");
    }
    return estimate(all);
  };
  return metric;
}

/// One that SampleTransport gives.
Metric sorted(const DistanceOf& distance, Metric metric) {
  metric.thins_for_errors = true;
  metric.allowance = Allowance::own;
  return needing_moment(distance, std::move(metric));
}

Metric or_weighted(Readings (WeightedSummaries::*read)() const, Allowance allowance, Metric metric) {
  metric.allowance = allowance;
  metric.takes_weights = true;
  metric.estimate = [read, estimate = std::move(metric.estimate)](Estimators& all) {
    return all.sample().is_weighted() ? (WeightedSummaries(all.context(), all.sample().given).*read)() : estimate(all);
  };
  return metric;
}

Metric to_target(CatalogEntry entry, const DistanceOf& distance) {
  const auto estimate = [distance](Estimators& all) -> Readings { return {best_estimate(all, distance(all.spec()))}; };
  return {.entry = std::move(entry),
          .input = Input::target,
          .estimate = estimate,
          .distance = distance,
          .allowance = Allowance::own};
}

Metric chi2(CatalogEntry entry) {
  Metric metric = to_target(std::move(entry), fixed(Family::renyi2));
  metric.estimate = [](Estimators& all) -> Readings {
    const Reading renyi = best_estimate(all, {Family::renyi2});
    if (std::isfinite(renyi.value) && std::isinf(std::exp(renyi.value))) return {{.method = "overflows float64"}};
    return {{std::expm1(renyi.value), renyi.standard_error * std::exp(renyi.value), std::expm1(renyi.floor),
             renyi.method, renyi.kind, renyi.is_capped}};
  };
  return metric;
}

Metric of_marginals(CatalogEntry entry, const DistanceOf& distance, Kind kind) {
  const auto estimate = [distance](Estimators& all) { return all.to_reference().of_marginals(distance(all.spec())); };
  return sorted(distance,
                {std::move(entry), Input::reference, estimate, Rows::per_coordinate, kind, kind == Kind::exact});
}

Metric of_radii(CatalogEntry entry, const DistanceOf& distance) {
  const auto estimate = [distance](Estimators& all) -> Readings {
    return {all.to_reference().of_radii(distance(all.spec()), floor_risk)};
  };
  return sorted(distance, {std::move(entry), Input::reference, estimate, Rows::one, Kind::exact, true});
}

template <class Estimate>
Metric single(CatalogEntry entry, Input input, Estimate estimate, Kind kind = Kind::exact, bool takes_weights = false) {
  return {std::move(entry), input, [estimate](Estimators& all) -> Readings { return {estimate(all)}; },
          Rows::one,        kind,  takes_weights};
}

Metric of_projection(CatalogEntry entry, const Distance& distance) {
  return single(
      std::move(entry), Input::reference,
      [distance](Estimators& all) { return all.to_reference().of_projection(distance, floor_risk); },
      Kind::lower_bound);
}

Metric over_pairs(double passes, Metric metric) {
  metric.passes_over_pairs = passes;
  return metric;
}

Metric of_kernel(CatalogEntry entry, KernelDistance::Kind kind) {
  return over_pairs(2, single(
                           std::move(entry), Input::reference, [kind](Estimators& all) { return all.kernel(kind); },
                           Kind::exact, true));
}

Metric by_coordinate(CatalogEntry entry, Reading (ColumnMoments::*read)() const) {
  const auto estimate = [read](Estimators& all) { return read_each(all.moments().columns(), read); };
  return {std::move(entry), Input::sample, estimate, Rows::per_coordinate};
}

Metric of_shape(CatalogEntry entry, Readings (*estimate)(const Context&, StateMoments&)) {
  return {std::move(entry), Input::sample,
          [estimate](Estimators& all) { return estimate(all.context(), all.moments()); }, Rows::per_coordinate};
}

Metric over_time(CatalogEntry entry, Input input, Readings (ChainHistory::*read)() const,
                 Rows rows = Rows::per_coordinate) {
  return with(Allowance::own,
              {std::move(entry), input, [read](Estimators& all) { return (all.history().*read)(); }, rows});
}

Readings covariance(Estimators& estimators) {
  const MomentFit& fit = estimators.moments().fit();
  Readings readings;
  for (Index i = 0; i < fit.dim(); ++i) {
    for (Index j = 0; j <= i; ++j) readings.push_back(fit.covariance_reading(i, j));
  }
  return readings;
}

Reading sinkhorn(Estimators& estimators) {
  try {
    return estimators.sinkhorn();
  } catch (const NotConverged& failure) {
    // A run has other measurements to lose.
    if (estimators.problem() == nullptr) throw;
    return {.method = failure.what()};
  }
}

std::vector<Metric> make_table() {
  using E = Estimators;
  using W = WeightedSummaries;
  using enum Allowance;
  const DistanceOf w1 = fixed(Family::wasserstein, 1);
  const DistanceOf w2 = fixed(Family::wasserstein, 2);
  return {
      or_weighted(&W::mean, of_means,
                  by_coordinate({"mean", "E x_j, a row for each coordinate"}, &ColumnMoments::mean_reading)),
      or_weighted(&W::variance, of_squares,
                  by_coordinate({"variance", "Var x_j, a row for each coordinate"}, &ColumnMoments::variance_reading)),
      or_weighted(
          &W::covariance, of_batches,
          {{"covariance", "Cov(x_i, x_j), a row for each j <= i"}, Input::covariance, covariance, Rows::per_pair}),
      or_weighted(&W::skewness, of_squares, of_shape({"skewness", "of each coordinate"}, skewness)),
      or_weighted(&W::kurtosis, of_squares, of_shape({"kurtosis", "of each coordinate, less 3"}, excess_kurtosis)),
      or_weighted(&W::quantiles, of_means,
                  {{"quantiles", "of each coordinate, at the levels of the key quantiles"},
                   Input::sample,
                   [](Estimators& all) { return quantiles(all.context()); },
                   Rows::per_quantile}),
      or_weighted(&W::r2, own,
                  single({"r2", "E |x|^2"}, Input::sample,
                         [](E& all) { return norm_moment(all.context(), all.context().states, 0, 2); })),
      or_weighted(
          &W::m_s, own,
          single({"m_s", "E (1 + |x|^2)^(s/2), s = moment_order"}, Input::sample,
                 [](E& all) { return norm_moment(all.context(), all.context().states, 1, all.spec().moment_order); })),
      with(own, single({"energy", "E U(x)"}, Input::potential,
                       [](E& all) { return all.potential().energy_of_states().mean_reading(); })),
      with(own, single({"grad_norm", "E |grad U|"}, Input::gradients,
                       [](E& all) { return norm_moment(all.context(), all.potential().gradients(), 0, 1); })),
      with(own, single({"grad_norm2", "E |grad U|^2"}, Input::gradients,
                       [](E& all) { return norm_moment(all.context(), all.potential().gradients(), 0, 2); })),
      with(own, single({"virial", "E <x, grad U>, which is dim under the target"}, Input::gradients,
                       [](E& all) { return virial(all.context(), all.potential().gradients()); })),
      with(slowest, {{"mode_weights", "the chains' share in each component of a mixture"},
                     Input::potential,
                     [](E& all) { return mode_weights(all.context(), *all.chains().problem->target.mixture); },
                     Rows::per_mode}),
      with(slowest, single({"acceptance", "the share of steps so far that mala accepted"}, Input::potential,
                           [](E& all) { return acceptance(all.context(), *all.chains().sampler, all.steps_taken()); })),
      over_time({"mean_avg", "mean, over the draws after burn_in"}, Input::history, &ChainHistory::mean),
      over_time({"variance_avg", "variance, over those draws"}, Input::history, &ChainHistory::variance),
      over_time({"r2_avg", "r2, over those draws"}, Input::history, &ChainHistory::r2, Rows::one),
      over_time({"rhat", "nested R-hat of each coordinate; see superchain_size"}, Input::draws,
                &ChainHistory::nested_rhat),
      over_time({"ess", "effective sample size for the mean of each coordinate"}, Input::draws,
                &ChainHistory::effective_size),

      to_target({"kl", "KL(chains | target)"}, fixed(Family::kl)),
      to_target({"tv", "total variation to the target, from below"}, fixed(Family::tv)),
      to_target({"renyi2", "Renyi divergence of order 2, from below"}, fixed(Family::renyi2)),
      chi2({"chi2", "chi-squared divergence, from below"}),
      single(
          {"fisher", "relative Fisher information, from below"}, Input::gradients,
          [](E& all) { return all.fisher()(all.potential().gradients()); }, Kind::lower_bound),
      of_marginals({"kl_marginal", "KL of each coordinate, from below"}, fixed(Family::kl), Kind::lower_bound),
      of_projection({"kl_projected", "KL along a fitted direction, from below"}, {Family::kl}),
      needing_moment(w2, single(
                             {"kl_gaussian", "KL between the Gaussians of the same moments"}, Input::reference_moments,
                             [](E& all) { return all.gaussian_kl(); }, Kind::proxy)),
      over_pairs(2, single(
                        {"kl_knn", "KL from nearest neighbours; for a few dimensions only"}, Input::reference,
                        [](E& all) { return all.neighbours(); }, Kind::proxy)),
      over_pairs(3, single({"ksd", "squared kernel Stein discrepancy; needs no reference"}, Input::gradients,
                           [](E& all) { return all.stein(); })),

      to_target({"w1", "Wasserstein distance of order 1"}, w1),
      to_target({"w2", "Wasserstein distance of order 2, not squared"}, w2),
      to_target({"w_beta", "Wasserstein distance of order beta"}, of_order_beta),
      of_marginals({"w1_marginal", "w1 of each coordinate"}, w1, Kind::exact),
      of_marginals({"w2_marginal", "w2 of each coordinate"}, w2, Kind::exact),
      of_marginals({"w_beta_marginal", "w_beta of each coordinate"}, of_order_beta, Kind::exact),
      of_radii({"w1_radial", "w1 of the distance from the reference's mean"}, w1),
      of_radii({"w2_radial", "w2 of that distance"}, w2),
      of_radii({"w_beta_radial", "w_beta of that distance"}, of_order_beta),
      sorted(w2, single(
                     {"sliced_w2", "root mean square of W2 along random directions"}, Input::reference,
                     [](E& all) { return all.to_reference().sliced_w2(); }, Kind::exact, true)),
      needing_moment(w2, of_projection({"max_sliced_w2", "W2 along a fitted direction"}, {Family::wasserstein, 2})),
      needing_moment(w2, single(
                             {"bures", "W2 between the Gaussians of the same moments"}, Input::reference_moments,
                             [](E& all) { return all.gaussian_fits().bures(all.moments().fit()); }, Kind::lower_bound)),
      needing_moment(w2, over_pairs(100, single({"sinkhorn", "Sinkhorn divergence for the squared distance"},
                                                Input::reference, sinkhorn, Kind::proxy, true))),
      of_kernel({"mmd", "squared maximum mean discrepancy, with a Gaussian kernel"}, KernelDistance::Kind::mmd),
      needing_moment(
          w1, of_kernel({"energy_distance", "2 E |x - y| - E |x - x'| - E |y - y'|"}, KernelDistance::Kind::energy)),
  };
}

/// What dependence multiplies the variance of one of a metric's estimates by, beyond what its estimator found.
double growth_of_variance(const Metric& metric, Estimators& all, Index row) {
  const Dependence& dependence = all.dependence_of_given_rows();
  const Spread& points = all.context().states;
  if (metric.allowance == Allowance::of_means) return dependence.of_mean(row % points.columns);
  if (metric.allowance == Allowance::of_squares) return dependence.of_square(row);
  // The summaries of weighted rows know of no dependence.
  if (metric.allowance == Allowance::slowest ||
      (all.sample().is_weighted() && metric.input != Input::target && !metric.thins_for_errors))
    return dependence.slowest;
  if (metric.allowance == Allowance::own) return 1;
  return std::max(dependence.slowest * double(batches_of_fit(points)) / double(points.rows), 1.0);
}

const std::vector<Metric>& table() {
  static const std::vector<Metric> metrics = make_table();
  return metrics;
}

}  // namespace

Readings estimate_allowing_for_dependence(const Metric& metric, Estimators& estimators) {
  if (metric.allowance == Allowance::thinning) {
    // Fewer rows say little of their own spread.
    constexpr Index fewest_rows = 16;
    if (!(metric.input == Input::gradients ? ThinnedSide::leaves(estimators.sample(), fewest_rows)
                                           : estimators.has_independent_rows(fewest_rows)))
      throw Unavailable("too few independent rows");
    Readings readings = metric.estimate(estimators.independent());
    if (estimators.has_dependent_rows()) std::ranges::transform(readings, readings.begin(), from_thinned_rows);
    return readings;
  }
  Readings readings = metric.estimate(estimators);
  for (Index row = 0; Reading& reading : readings)
    reading.standard_error *= std::sqrt(growth_of_variance(metric, estimators, row++));
  return readings;
}

bool is_to_sample(const model::Problem* problem) {
  return problem == nullptr || !problem->target.has_profile() || !problem->spec.reference.empty();
}

const Metric& metric_named(std::string_view name) { return row_named(table(), "metric", name); }

std::vector<CatalogEntry> metric_entries() { return entries_of(table()); }

}  // namespace mixula::metrics
