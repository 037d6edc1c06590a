#include "sweep/steps_needed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sweep/distances.hpp"

namespace mixula {

std::string_view name_of(Status status) {
  constexpr std::array names{"ok",          "already_below", "censored", "bias_above_eps",
                             "below_floor", "diverged",      "at_least", "no_reference"};
  return names.at(int(status));
}

namespace sweeping {
namespace {

/// In standard errors, what counts as a real difference.
constexpr double confidence = 2;

/// Rounded up to two digits, since it is a guess.
double roughly(double count) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
  return std::ceil(count / unit) * unit;
}

/// Follows the curve, raised by `errors` standard errors, from its first point to where it is below epsilon. Between
/// measurements it is taken to decay exponentially.
double first_crossing(std::span<const Point> points, double epsilon, double errors) {
  const auto raised = [&](const Point& point) { return point.value + errors * point.error; };
  const auto after = std::ranges::find_if(points, [&](const Point& point) { return raised(point) <= epsilon; });
  if (after == points.begin()) return after->step;
  if (after == points.end()) return points.back().step;
  const Point& before = *(after - 1);
  if (!std::isfinite(raised(before))) return after->step;
  const double low = std::max({raised(*after), std::min(after->error, epsilon / 2), epsilon * 1e-6});
  return std::lerp(before.step, after->step, std::log(raised(before) / epsilon) / std::log(raised(before) / low));
}

bool is_above(const Point& point, double epsilon) {
  return std::isinf(point.value) || point.value - confidence * point.error > epsilon;
}

/// All of the points, if none is above epsilon.
std::span<const Point> from_last_above(std::span<const Point> points, double epsilon) {
  const auto last =
      std::find_if(points.rbegin(), points.rend(), [&](const Point& point) { return is_above(point, epsilon); });
  return last == points.rend() ? points : std::span(last.base() - 1, points.end());
}

Verdict crossed(StepsNeeded needed, std::span<const Point> points) {
  const double epsilon = needed.epsilon;
  points = from_last_above(points, epsilon);
  // Whatever the earlier points are, they are above epsilon or before one that is.
  needed.kind = weakest_kind(points);
  const bool is_exact = needed.kind == Kind::exact;
  needed.status = is_exact ? Status::ok : Status::at_least;
  const double step = first_crossing(points, epsilon, 0);
  if (step == 0) {
    if (is_exact) needed.status = Status::already_below;
    needed.steps = 0;
    needed.note = is_exact ? "the start is within epsilon, and the chains stay so"
                           : "the estimate is never above epsilon, and so says nothing of K";
    return {needed};
  }
  // The noise along a curve is rough, so a wider shift reads its effect more steadily.
  const double earlier = (step - first_crossing(points, epsilon, -confidence)) / confidence;
  const double later = (first_crossing(points, epsilon, confidence) - step) / confidence;
  // The wider the gap between two measurements, the less is known of the curve in it: at a factor of two, nothing.
  const auto after = std::ranges::lower_bound(points, step, {}, &Point::step);
  const double before = after == points.begin() ? 0 : (after - 1)->step;
  const double unknown = after->step - before > 1 ? std::min(1.0, std::pow(2 * (1 - before / after->step), 2)) : 0;
  if (unknown == 1) needed.note = fmt::format("no step between {} and {} was measured", before, after->step);
  const Crossing crossing{step, std::hypot(earlier, unknown * (step - before) / 1.96),
                          std::hypot(later, unknown * (after->step - step) / 1.96)};
  const auto steps_at = [&](double errors) { return std::llround(std::ceil(crossing.step_at(errors))); };
  needed.steps = steps_at(0);
  needed.low = steps_at(-1.96);
  if (is_exact) needed.high = steps_at(1.96);
  return {needed, crossing};
}

}  // namespace

double Crossing::step_at(double errors, double step_error) const {
  // The diffusion sets the time of a crossing, so its step goes as one over the step size.
  const double error = std::hypot(errors < 0 ? earlier_by : later_by, step_error * step);
  return std::max(std::min(step, 1.0) / 2, step + errors * error);
}

std::string divergence_in(const Cell& cell) {
  for (const auto& [number, replicate] : cell.replicates) {
    if (replicate.divergence.count == 0) continue;
    return fmt::format("{} of {} chains diverged from step {} on; lower the step or use scheme tamed",
                       replicate.divergence.count, replicate.spec.chains, replicate.divergence.first_step.value_or(0));
  }
  return {};
}

std::optional<double> acceptance_in(const Cell& cell) {
  const Curve curve = curve_of(cell, "acceptance");
  return curve.points.empty() ? std::nullopt : std::optional(curve.points.back().value);
}

std::string rejection_in(const Cell& cell) {
  constexpr double hardly_any = 0.01;
  const Curve curve = curve_of(cell, "acceptance");
  if (curve.points.empty() || curve.points.back().step == 0 || curve.points.back().value >= hardly_any) return {};
  const Point& last = curve.points.back();
  return fmt::format("{} accepted in {:.0f} steps; lower the step, or start nearer the target",
                     last.value == 0 ? "nothing is" : fmt::format("next to nothing ({:.2g}) is", last.value),
                     last.step);
}

std::string why_unsettled(const Cell& cell, const Curve& curve) {
  const Point& last = curve.points.back();
  if (last.step == 0) return "no step was taken";
  if (std::string rejection = rejection_in(cell); !rejection.empty()) return rejection;
  if (curve.is_stuck) {
    return fmt::format(
        "stuck at {:.3g} after {:.0f} steps, more than the step's bias: a mode is out of reach, or steps are "
        "rejected; it needs far more steps, or another start",
        last.value, last.step);
  }
  if (last.is_capped) {
    return fmt::format("still capped at {:.3g} after {:.0f} steps: the estimator reads no higher; it needs more steps",
                       last.value, last.step);
  }
  // A transient in the mean decays by e in a relaxation time, and the plateau must then last as long again.
  const double left = std::log(std::max(1.0, std::min(std::abs(last.value) / last.error, 1e9)));
  const double time = 2.5 * (last.time + (2 + left) * curve.relaxation_time);
  return fmt::format("not settled after {:.0f} steps; it needs about {:.0f}", last.step,
                     roughly(last.step * time / last.time));
}

Verdict judge(const Cell& cell, const Curve& curve, const std::string& metric, double epsilon) {
  StepsNeeded needed{.epsilon = epsilon, .kind = curve.kind, .acceptance = acceptance_in(cell)};
  const auto failed = [&](Status status, std::string note) {
    needed.status = status;
    needed.note = std::move(note);
    return Verdict{needed};
  };
  if (std::string lost = divergence_in(cell); !lost.empty()) return failed(Status::diverged, std::move(lost));
  if (!curve.why_short.empty() || curve.points.empty()) {
    return failed(Status::no_reference, fmt::format("{} has no value: {}", metric, curve.why_short));
  }

  const Distance& distance = *find_distance(metric);
  const auto chains = double(cell.replicates.begin()->second.spec.chains);
  const Point plateau = plateau_of(curve);
  const double resolved = plateau.floor * (distance.noise == Noise::centred ? 1 : 2);
  // A level that is far above the floor is known, and more chains would not mend it.
  if (epsilon < resolved && plateau.value < 3 * resolved) {
    // With a margin, as the curve must also be told from epsilon.
    const double wanted = chains * std::pow(resolved / epsilon, 2 / distance.order()) * 4;
    return failed(Status::below_floor, fmt::format("the noise floor is {:.3g}; it needs about {:.0f} chains",
                                                   plateau.floor, roughly(wanted)));
  }
  // Whatever a lower bound does later, K is no less than where it crossed.
  const auto is_well_below = [&](const Point& point) {
    return point.kind == Kind::lower_bound && !point.is_capped && point.value + confidence * point.error < epsilon;
  };
  if (const std::span<const Point> tail = curve.tail(plateau_ratio);
      tail.size() > 1 && std::ranges::all_of(tail, is_well_below))
    return crossed(needed, curve.points);
  const double margin = epsilon - plateau.value;
  // Stuck chains have yet to come nearer, which leaves a curve that is well below epsilon there.
  const double noise = curve.tail(2).front().error;
  const bool may_yet_cross = (curve.is_stuck && margin < confidence * noise) || (plateau.is_capped && margin > 0);
  if (may_yet_cross || !has_settled(curve, std::min(std::abs(margin), std::max(plateau.value, epsilon)) / 8)) {
    Verdict verdict = failed(Status::censored, why_unsettled(cell, curve));
    const Point& last = from_last_above(curve.points, epsilon).front();
    if (is_above(last, epsilon)) verdict.crossing.step = last.step;
    return verdict;
  }
  // A plateau within its error of epsilon may be on either side.
  if (margin < -confidence * plateau.error) {
    const std::string level = plateau.is_capped
                                  ? fmt::format("above {:.3g}, where its estimator is capped", plateau.value)
                                  : fmt::format("at {}{:.3g} +- {:.2g}", plateau.kind == Kind::lower_bound ? ">=" : "",
                                                plateau.value, plateau.error);
    return failed(Status::bias_above_eps, fmt::format("{} settles {}; lower the step", metric, level));
  }
  if (margin < confidence * noise) {
    const double wanted = chains * std::pow(2 * confidence * noise / std::max(std::abs(margin), plateau.error), 2);
    return failed(Status::below_floor,
                  fmt::format("{} settles at {:.3g}, within its noise of epsilon; it needs a lower step, or about "
                              "{:.0f} chains",
                              metric, plateau.value, roughly(wanted)));
  }
  return crossed(needed, curve.points);
}

}  // namespace sweeping
}  // namespace mixula
