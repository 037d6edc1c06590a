#include "sweep/steps_needed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sweep/distances.hpp"

namespace mixula {

std::string_view name_of(Status status) {
  constexpr std::array names{"ok", "already_below", "censored", "bias_above_eps", "below_floor", "diverged"};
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

Verdict crossed(StepsNeeded needed, std::span<const Point> points) {
  const double epsilon = needed.epsilon;
  const auto last_above = std::find_if(points.rbegin(), points.rend(), [&](const Point& point) {
    return std::isinf(point.value) || point.value - confidence * point.error > epsilon;
  });
  if (last_above != points.rend()) points = {last_above.base() - 1, points.end()};
  const double step = first_crossing(points, epsilon, 0);
  if (step == 0) {
    needed.status = Status::already_below;
    needed.steps = 0;
    needed.note = "the start is within epsilon, and the chains stay so";
    return {needed};
  }
  // The noise along a curve is rough, so a wider shift reads its effect more steadily.
  const double earlier = (step - first_crossing(points, epsilon, -confidence)) / confidence;
  const double later = (first_crossing(points, epsilon, confidence) - step) / confidence;
  const Crossing crossing{step, earlier, later};
  needed.steps = std::llround(crossing.steps_at(0));
  needed.low = std::llround(crossing.steps_at(-1.96));
  needed.high = std::llround(crossing.steps_at(1.96));
  return {needed, crossing};
}

}  // namespace

double Crossing::steps_at(double errors) const {
  return std::max(1.0, std::ceil(step + errors * (errors < 0 ? earlier_by : later_by)));
}

std::string divergence_in(const Cell& cell) {
  for (const auto& [number, replicate] : cell.replicates) {
    if (replicate.divergence.count == 0) continue;
    return fmt::format("{} of {} chains diverged from step {} on; lower the step or use scheme tamed",
                       replicate.divergence.count, replicate.spec.chains, replicate.divergence.first_step.value_or(0));
  }
  return {};
}

std::string budget_advice(const Curve& curve) {
  const Point& last = curve.points.back();
  if (last.step == 0) return "no step was taken";
  // A transient in the mean decays by e in a relaxation time, and the plateau must then last as long again.
  const double left = std::log(std::max(1.0, std::min(std::abs(last.value) / last.error, 1e9)));
  const double time = 2.5 * (last.time + (2 + left) * curve.relaxation_time);
  return fmt::format("not settled after {:.0f} steps; it needs about {:.0f}", last.step,
                     roughly(last.step * time / last.time));
}

Verdict judge(const Cell& cell, const Curve& curve, const std::string& metric, double epsilon) {
  const StepsNeeded needed{.epsilon = epsilon, .kind = curve.kind};
  const auto failed = [&](Status status, std::string note) {
    return Verdict{{.epsilon = epsilon, .status = status, .kind = curve.kind, .note = std::move(note)}};
  };
  if (std::string lost = divergence_in(cell); !lost.empty()) return failed(Status::diverged, std::move(lost));
  if (!curve.why_short.empty() || curve.points.empty()) {
    return failed(Status::below_floor, fmt::format("{} has no value: {}", metric, curve.why_short));
  }

  const Distance& distance = *find_distance(metric);
  const auto chains = double(cell.replicates.begin()->second.spec.chains);
  const Point plateau = plateau_of(curve);
  const double resolved = plateau.floor * (distance.noise == Noise::centred ? 1 : 2);
  if (epsilon < resolved) {
    // With a margin, as the curve must also be told from epsilon.
    const double wanted = chains * std::pow(resolved / epsilon, 2 / distance.order()) * 4;
    return failed(Status::below_floor, fmt::format("the noise floor is {:.3g}; it needs about {:.0f} chains",
                                                   plateau.floor, roughly(wanted)));
  }
  const double margin = epsilon - plateau.value;
  if (!has_settled(curve, std::abs(margin) / 8)) return failed(Status::censored, budget_advice(curve));
  if (margin <= 0) {
    return failed(Status::bias_above_eps, fmt::format("{} settles at {:.3g} +- {:.2g}; lower the step", metric,
                                                      plateau.value, plateau.error));
  }
  const double noise = curve.tail(2).front().error;
  if (margin < confidence * noise) {
    const double wanted = chains * std::pow(2 * confidence * noise / margin, 2);
    return failed(Status::below_floor,
                  fmt::format("{} settles at {:.3g}, within its noise of epsilon; it needs a lower step, or about "
                              "{:.0f} chains",
                              metric, plateau.value, roughly(wanted)));
  }
  return crossed(needed, curve.points);
}

}  // namespace sweeping
}  // namespace mixula
