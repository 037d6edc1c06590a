#include "sweep/step_tuning.hpp"

#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "sweep/bias_line.hpp"
#include "sweep/curve.hpp"
#include "sweep/distances.hpp"
#include "tuning/step_size.hpp"

namespace mixula::sweeping {
namespace {

using tuning::to_three_digits;

/// Secant steps on log bias against log step, kept inside what is known to be too low and too high.
class StepSearch {
 public:
  StepSearch(const BiasGoal& goal, double first)
      : goal_(goal.bias), order_(find_distance(goal.metric)->order()), step_(first) {}

  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] double highest_under_goal() const { return low_; }
  [[nodiscard]] bool is_cornered() const { return high_ < 1.02 * low_; }

  void saw_instability() {
    high_ = step_;
    move_to(step_ / 2);
  }

  /// The secant is for a bias that is free of noise.
  void saw_bias(double bias, bool follows_secant) {
    (bias > goal_ ? high_ : low_) = step_;
    if (follows_secant && last_bias_ > 0) {
      order_ = std::clamp(std::log(bias / last_bias_) / std::log(step_ / last_step_), 0.5, 8.0);
    }
    last_step_ = step_;
    last_bias_ = bias;
    move_to(step_ * std::min(4.0, std::pow(goal_ / bias, 1 / order_)));
  }

 private:
  void move_to(double step) { step_ = step > low_ && step < high_ ? step : std::sqrt(low_ * high_); }

  double goal_;
  double order_;
  double step_;
  double low_ = 0;
  double high_ = HUGE_VAL;
  double last_step_ = 0;
  double last_bias_ = 0;
};

/// Like the pilot that settled as `settled` did, for as long a time, but with another step and measured only on the
/// plateau.
CellRun repeated(CellRun pilot, const Replicate& settled, double step_size) {
  constexpr int measurements = 6;
  Spec& spec = pilot.spec;
  spec.step_size = step_size;
  spec.steps = std::llround(std::ceil(settled.measurements.back().time / step_size));
  std::vector<std::int64_t> steps;
  steps.reserve(measurements);
  for (int i = 0; i < measurements; ++i) steps.push_back(spec.steps - spec.steps * i / (2 * measurements - 2));
  spec.measure_at = std::move(steps);
  pilot.settles_after.reset();
  pilot.bias_check = BiasCheck::none;
  return pilot;
}

/// Adds pilots on either side of the step until it is known well. Each has a seed of its own, since the noise of exact
/// draws as a reference does not average out along a run.
std::optional<TunedStep> refined(const BiasGoal& goal, CellRun pilot, const Replicate& settled) {
  constexpr int most_pilots = 24;
  constexpr double wanted_error = 0.02;
  constexpr double aside = 1.15;
  BiasLine line(goal);
  // That pilot was kept for reading near the goal, so it only says where to begin.
  BiasLine first(goal);
  first.add(settled.spec.step_size, plateau_of(curve_of(std::array{&settled}, goal.metric)));
  TunedStep step = first.solve();
  double largest_stable = settled.spec.step_size;
  for (int pilots = 0; pilots < most_pilots && (pilots < 2 || step.error > wanted_error); ++pilots) {
    pilot.spec.seed += 2;
    const double tried = pilots % 2 == 0 ? step.size / aside : step.size * aside;
    const std::optional<Replicate> replicate = run_replicate(repeated(pilot, settled, tried));
    if (!replicate) return std::nullopt;
    const Curve curve = curve_of(std::array{&*replicate}, goal.metric);
    if (replicate->divergence.count > 0 || !curve.why_short.empty()) {
      // Chains escape about where the bias is reached, so the step stays clear of that.
      const double safe = std::min({step.size, largest_stable, tried / (aside * aside)});
      return TunedStep{to_three_digits(safe), std::hypot(step.error, std::log(step.size / safe))};
    }
    largest_stable = std::max(largest_stable, tried);
    line.add(tried, plateau_of(curve));
    step = line.solve();
  }
  return TunedStep{to_three_digits(step.size), step.error};
}

}  // namespace

std::optional<double> exact_step_for(const PlannedCell& planned) {
  constexpr int most_tries = 16;
  const BiasGoal& goal = planned.goal.value();
  Spec spec = planned.spec;
  spec.auto_step_size = false;
  // The first try is a quarter of what a Gaussian of the same variance would take.
  const auto dim = double(spec.dim);
  const double gaussian_kl =
      find_distance(goal.metric)->order() == 2 ? goal.bias : goal.bias * goal.bias / planned.variance;
  StepSearch search(goal, planned.variance * std::min(0.1, std::sqrt(gaussian_kl / dim)));
  for (int tries = 0; tries < most_tries && !search.is_cornered(); ++tries) {
    spec.step_size = search.step();
    std::optional<ExactLaw> law = ExactLaw::of(spec);
    const std::optional<double> bias = law ? law->stationary(goal.metric) : std::nullopt;
    if (bias && *bias > 0 && std::isfinite(*bias)) {
      if (std::abs(*bias / goal.bias - 1) < 1e-3) return to_three_digits(spec.step_size);
      search.saw_bias(*bias, true);
    } else if (tries >= 3 && search.highest_under_goal() == 0) {
      return std::nullopt;
    } else {
      search.saw_instability();
    }
  }
  // Chains would escape before the bias is reached, so the step stays clear of that.
  if (search.highest_under_goal() == 0) return std::nullopt;
  return to_three_digits(search.highest_under_goal());
}

std::optional<TunedStep> piloted_step_for(const BiasGoal& goal, CellRun pilot) {
  constexpr int most_pilots = 8;
  constexpr double near = 1.6;
  // Of a step that no pilot has shown to be near the goal.
  constexpr double rough = 0.3;
  const double order = find_distance(goal.metric)->order();
  Spec& spec = pilot.spec;
  // The second shows the chains settling while the first is capped.
  spec.metrics = {goal.metric, "r2"};
  StepSearch search(goal, automatic_step_for(spec).size);
  spec.auto_step_size = false;
  for (int pilots = 0; pilots < most_pilots; ++pilots) {
    spec.step_size = search.step();
    const std::optional<Replicate> replicate = run_replicate(pilot);
    if (!replicate) return std::nullopt;
    if (replicate->divergence.count > 0) {
      search.saw_instability();
      continue;
    }
    const Curve curve = curve_of(std::array{&*replicate}, goal.metric);
    // The cell itself will say why it has no K.
    if (!curve.why_short.empty() || curve.is_stuck || !has_settled(curve, goal.bias / 8))
      return TunedStep{to_three_digits(spec.step_size), rough};
    const Point plateau = plateau_of(curve);
    const double bias = std::max(plateau.value, plateau.error);
    if (std::abs(std::log(bias / goal.bias)) < order * std::log(near)) return refined(goal, pilot, *replicate);
    search.saw_bias(bias, false);
  }
  return TunedStep{to_three_digits(search.highest_under_goal() > 0 ? search.highest_under_goal() : search.step()),
                   rough};
}

TunedStep automatic_step_for(Spec spec) {
  spec.auto_step_size = true;
  spec.seed = tuning::survey_seed;
  return {Ensemble(spec).spec().step_size};
}

double step_error_of(const Cell& cell) {
  const Replicate& first = cell.replicates.begin()->second;
  if (first.step_error) return *first.step_error;
  // 0.1.0 left an automatic step to the seed, and stopped its pilots within a fifth of the bias.
  if (cell.step_rule.starts_with("auto")) return 0.25;
  try {
    return cell.tuned_for && !ExactLaw::of(first.spec) ? 0.1 : 0;
  } catch (const InputError&) {
    // Its data files have moved, and a potential with data has no exact law.
    return 0.1;
  }
}

}  // namespace mixula::sweeping
