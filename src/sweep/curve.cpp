#include "sweep/curve.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "metrics/metric_table.hpp"
#include "sweep/distances.hpp"

namespace mixula::sweeping {
namespace {

/// A perfect sample's root mean square and its standard deviation, in floors, for the distances that are not centred.
constexpr double null_level = 0.69;
constexpr double null_spread = 0.2;

struct Sums {
  double time = 0;
  double count = 0;
  double values = 0;
  double squares = 0;
  double variances = 0;
  double floors = 0;
  Kind kind = Kind::exact;
  bool is_capped = false;
  bool shares_reference = false;
};

Point average(std::int64_t step, const Sums& sums, const Distance* distance) {
  Point point{.step = double(step),
              .time = sums.time,
              .value = sums.values / sums.count,
              .error = std::sqrt(sums.variances) / sums.count,
              .floor = sums.floors / sums.count,
              .kind = sums.is_capped ? std::max(sums.kind, Kind::lower_bound) : sums.kind,
              .is_capped = sums.is_capped};
  if (distance == nullptr) return point;
  // Half of an estimate's noise is taken to be its reference's.
  const double independent = sums.shares_reference ? 2 / (1 + 1 / sums.count) : sums.count;
  point.error *= std::sqrt(sums.count / independent);
  if (distance->noise == Noise::centred) {
    point.floor /= std::sqrt(independent);
    point.error = std::max(point.error, point.floor / 2);
    return point;
  }
  point.error = std::max(point.error, null_spread * point.floor / std::sqrt(independent));
  if (distance->noise == Noise::in_squares && std::isfinite(point.value)) {
    const double raw = point.value;
    point.value = std::sqrt(std::max(sums.squares / sums.count - std::pow(null_level * point.floor, 2), 0.0));
    if (raw > 0) point.error *= raw / std::max(point.value, raw / 2);
  }
  return point;
}

/// A file or a mala run is the same for every replicate, as exact draws are not.
bool is_to_shared_reference(const Spec& spec, const Estimate& estimate) {
  if (find_distance(estimate.metric) == nullptr) return false;
  if (spec.reference.empty()) return estimate.method.contains("mala chains");
  return metrics::metric_named(estimate.metric).input != metrics::Input::gradients;
}

double mean_of(std::span<const Point> points, double Point::* member) {
  double sum = 0;
  for (const Point& point : points) sum += point.*member;
  return sum / double(points.size());
}

}  // namespace

std::span<const Point> Curve::tail(double ratio) const {
  if (points.empty()) return {};
  return {std::ranges::lower_bound(points, points.back().step / ratio, {}, &Point::step), points.end()};
}

Curve curve_of(std::span<const Replicate* const> replicates, const std::string& metric) {
  const Replicate* shortest =
      std::ranges::min(replicates, {}, [](const Replicate* each) { return each->measurements.size(); });
  Curve curve{.stopped_on_settling = shortest->stopped_on_settling};
  std::map<std::int64_t, Sums> by_step;
  for (const Replicate* replicate : replicates) {
    curve.relaxation_time += replicate->relaxation_time / double(replicates.size());
    curve.is_stuck |= replicate->is_stuck;
    const std::span shared = std::span(replicate->measurements).first(shortest->measurements.size());
    for (const Measurement& measurement : shared) {
      const auto estimate = std::ranges::find(measurement.estimates, metric, &Estimate::metric);
      if (estimate == measurement.estimates.end()) continue;
      curve.kind = std::max(curve.kind, estimate->kind);
      if (!estimate->value) {
        if (&measurement == &shared.back()) curve.why_short = estimate->method;
        continue;
      }
      Sums& sums = by_step[measurement.step];
      sums.time = measurement.time;
      sums.count += 1;
      sums.values += *estimate->value;
      sums.squares += std::pow(*estimate->value, 2);
      sums.variances += std::pow(estimate->standard_error.value_or(0), 2);
      sums.floors += estimate->floor.value_or(0);
      sums.kind = std::max(sums.kind, estimate->kind);
      sums.is_capped |= estimate->method.contains("capped");
      sums.shares_reference |= is_to_shared_reference(replicate->spec, *estimate);
    }
  }
  const Distance* distance = find_distance(metric);
  for (const auto& [step, sums] : by_step) curve.points.push_back(average(step, sums, distance));
  curve.kind = std::max(curve.kind, weakest_kind(curve.points));
  return curve;
}

Curve curve_of(const Cell& cell, const std::string& metric) {
  std::vector<const Replicate*> replicates;
  replicates.reserve(cell.replicates.size());
  for (const auto& [number, replicate] : cell.replicates) {
    if (replicates.empty() || replicate.spec.step_size == replicates.front()->spec.step_size)
      replicates.push_back(&replicate);
  }
  return curve_of(replicates, metric);
}

Kind weakest_kind(std::span<const Point> points) {
  return points.empty() ? Kind::exact : std::ranges::max(points, {}, &Point::kind).kind;
}

bool is_flat(std::span<const Point> points, double errors, double slack) {
  const double mean = mean_of(points, &Point::value);
  return std::ranges::all_of(points, [&](const Point& point) {
    return !point.is_capped && std::abs(point.value - mean) <= std::max(errors * point.error, slack);
  });
}

bool has_settled(const Curve& curve, double slack) {
  if (curve.stopped_on_settling) return true;
  const std::span<const Point> tail = curve.tail(plateau_ratio);
  if (tail.empty() || tail.back().step == 0) return false;
  // Over a relaxation time, what is left of the transient falls by e at least. With too few points to span one, the
  // run's length has to vouch for it.
  constexpr double unwatched_relaxations = 20;
  const bool is_long = tail.back().time - tail.front().time >= curve.relaxation_time ||
                       tail.back().time >= unwatched_relaxations * curve.relaxation_time;
  return is_long && is_flat(tail, 4, slack);
}

Point plateau_of(const Curve& curve) {
  const std::span<const Point> tail = curve.tail(plateau_ratio);
  // Linear tails relax four times as slowly as their variance suggests, and lighter ones faster.
  const double memory = 4 * curve.relaxation_time;
  double variance = 0;
  double carried = 0;
  for (std::size_t i = 0; i < tail.size(); ++i) {
    if (i > 0) carried = (carried + tail[i - 1].error) * std::exp((tail[i - 1].time - tail[i].time) / memory);
    variance += tail[i].error * (tail[i].error + 2 * carried);
  }
  variance /= std::pow(double(tail.size()), 2);
  // A bound is mostly to a reference sample, whose half of the noise is the same at every step.
  if (weakest_kind(tail) != Kind::exact) variance = (variance + std::pow(mean_of(tail, &Point::error), 2)) / 2;
  // The best of several bounds brings its own floor, and the least is the one that remains as the chains arrive.
  return {.step = tail.back().step,
          .time = tail.back().time,
          .value = mean_of(tail, &Point::value),
          .error = std::sqrt(variance),
          .floor = std::ranges::min(tail, {}, &Point::floor).floor,
          .kind = weakest_kind(tail),
          .is_capped = std::ranges::any_of(tail, &Point::is_capped)};
}

}  // namespace mixula::sweeping
