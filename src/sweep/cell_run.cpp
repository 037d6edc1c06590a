#include "sweep/cell_run.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "input/activity.hpp"
#include "model/schedule.hpp"
#include "study/pacer.hpp"
#include "study/stopwatch.hpp"
#include "sweep/curve.hpp"
#include "sweep/distances.hpp"
#include "sweep/identity.hpp"
#include "sweep/stuck_check.hpp"

namespace mixula::sweeping {
namespace {

/// By the Poincare inequality, no coordinate relaxes in less time than its variance.
double relaxation_time_of(Ensemble& ensemble) {
  const Spec& spec = ensemble.spec();
  double variance = spec.preconditioner.name == "none" ? 0 : 1;
  if (variance == 0) {
    for (const Estimate& each : ensemble.measure({"variance"})) variance = std::max(variance, each.value.value_or(0));
  }
  const auto friction = spec.scheme.parameters.find("friction");
  if (friction == spec.scheme.parameters.end()) return variance;
  const double rate = friction->second.values.front();
  return std::max(rate * variance, 2 / rate);
}

/// The test looks twice as far back as a plateau reaches, so that the transient is well gone from that.
bool has_just_settled(Ensemble& ensemble, Replicate& replicate) {
  constexpr double ratio = 4;
  constexpr std::size_t least_points = 4;
  double watched_time = 0;
  for (const std::string& metric : replicate.spec.metrics) {
    if (!shows_settling(metric)) continue;
    const Curve curve = curve_of(std::array{&std::as_const(replicate)}, metric);
    if (!curve.why_short.empty()) continue;
    const std::span<const Point> tail = curve.tail(ratio);
    // What is at its cap throughout shows nothing, and leaves it to the other metrics.
    if (std::ranges::all_of(tail, &Point::is_capped)) continue;
    if (tail.size() < least_points || !is_flat(tail, 3, 0)) return false;
    watched_time = tail.back().time - tail.front().time;
  }
  replicate.relaxation_time = relaxation_time_of(ensemble);
  return watched_time > 0 && watched_time >= 3 * replicate.relaxation_time;
}

bool ends_flat(const Replicate& replicate) {
  return std::ranges::any_of(replicate.spec.metrics, [&](const std::string& metric) {
    if (find_distance(metric) == nullptr) return false;
    const Curve curve = curve_of(std::array{&replicate}, metric);
    return curve.why_short.empty() && has_settled(curve, std::abs(curve.points.back().value) / 8);
  });
}

struct StopRequest : std::exception {};

std::optional<Replicate> advance_and_measure(const CellRun& run, std::int64_t& reached) {
  Ensemble ensemble(run.spec);
  Replicate replicate{.spec = ensemble.spec(), .device = ensemble.device(), .warnings = ensemble.warnings()};
  replicate.step_error = run.step_error;
  Spec& spec = replicate.spec;
  spec.auto_step_size = false;
  replicate.threads = spec.backend == Backend::cpu ? spec.threads : 0;
  auto& schedule = std::get<std::vector<std::int64_t>>(spec.measure_at);

  StuckCheck check(run.bias_check, run.tuned_to);
  study::Pacer pacer(ensemble, run.goes_on);
  for (const std::int64_t step : schedule) {
    pacer.advance_to(step);
    reached = step;
    if (pacer.was_stopped()) return std::nullopt;
    Measurement& measurement = replicate.measurements.emplace_back();
    measurement = {step, model::time_after(spec, step), pacer.divergence().count, {}};
    replicate.seconds_measuring += study::seconds_for([&] { measurement.estimates = ensemble.measure(spec.metrics); });
    if (measurement.diverged > 0) break;
    if (run.settles_after && step >= *run.settles_after && has_just_settled(ensemble, replicate) &&
        !check.is_stuck(replicate)) {
      replicate.stopped_on_settling = true;
      break;
    }
  }
  if (!replicate.stopped_on_settling) {
    replicate.relaxation_time = relaxation_time_of(ensemble);
    replicate.is_stuck = ends_flat(replicate) && check.is_stuck(replicate);
  }
  schedule.resize(replicate.measurements.size());
  spec.steps = schedule.back();
  replicate.divergence = pacer.divergence();
  replicate.seconds_advancing = pacer.seconds();
  if (!run.samples.empty()) ensemble.save(run.samples);
  return replicate;
}

}  // namespace

CellRun run_for(const PlannedCell& planned, std::int64_t replicate, int threads) {
  CellRun run{.spec = planned.spec, .settles_after = planned.settles_after, .bias_check = planned.bias_check};
  run.spec.seed = seed_of(planned.seed_text, replicate);
  run.spec.threads = threads;
  run.step_error = planned.step_error;
  if (!planned.goal) run.tuned_to = planned.tuned_to;
  return run;
}

std::optional<Replicate> run_replicate(const CellRun& run) try {
  std::int64_t reached = 0;
  // So a stop is also heard while the cell compiles, tunes or makes its reference.
  const ActivityListener listener([&](std::string_view /*activity*/) {
    if (run.goes_on && !run.goes_on(reached)) throw StopRequest();
  });
  return advance_and_measure(run, reached);
} catch (const StopRequest&) {
  return std::nullopt;
}

}  // namespace mixula::sweeping
