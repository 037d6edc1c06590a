#include "sweep/step_tuning.hpp"

#include <fmt/core.h>

#include <mixula/exact_law.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "sweep/curve.hpp"
#include "sweep/distances.hpp"

namespace mixula::sweeping {
namespace {

/// So that the step can be typed, and rounding elsewhere cannot move it.
double to_three_digits(double step) { return std::stod(fmt::format("{:.3g}", step)); }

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

std::optional<double> piloted_step_for(const BiasGoal& goal, CellRun pilot) {
  constexpr int most_pilots = 6;
  Spec& spec = pilot.spec;
  spec.metrics = {goal.metric};
  spec.auto_step_size = true;
  StepSearch search(goal, Ensemble(spec).spec().step_size);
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
    if (!curve.why_short.empty() || !has_settled(curve)) return to_three_digits(spec.step_size);
    const Point plateau = plateau_of(curve);
    const double bias = std::max(plateau.value, plateau.error);
    search.saw_bias(bias, false);
    if (std::abs(bias - goal.bias) < std::max(goal.bias / 5, plateau.error)) return to_three_digits(search.step());
  }
  return to_three_digits(search.highest_under_goal() > 0 ? search.highest_under_goal() : search.step());
}

}  // namespace mixula::sweeping
