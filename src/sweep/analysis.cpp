// Gathers cells into series that differ in one thing, and fits each.
#include "sweep/analysis.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>
#include <mixula/theory.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "sweep/distances.hpp"
#include "sweep/plan.hpp"
#include "sweep/power_law.hpp"
#include "sweep/step_tuning.hpp"
#include "sweep/steps_needed.hpp"

namespace mixula {

std::string_view name_of(Against against) {
  constexpr std::array names{"dim", "inv_epsilon", "step_size"};
  return names.at(int(against));
}

namespace sweeping {
namespace {

struct Candidate {
  FitPoint point;
  Kind kind = Kind::exact;
  std::function<double(double)> y{};  ///< As an Observation's; empty for a point that is left out.
};

/// `step_error` is that of the cell's step size, if the fit's other points have another.
Candidate candidate_of(const Verdict& verdict, double step_error) {
  const StepsNeeded& needed = verdict.needed;
  Candidate candidate{{.cell = needed.cell, .is_censored = needed.status == Status::censored},
                      std::min(needed.kind, Kind::lower_bound)};
  if (needed.steps > 0) {
    candidate.y = [=, crossing = verdict.crossing](double errors) { return crossing.step_at(errors, step_error); };
  } else {
    candidate.point.left_out = fmt::format("{}: {}", name_of(needed.status), needed.note);
    if (candidate.point.is_censored) candidate.point.y = verdict.crossing.step;
  }
  return candidate;
}

Candidate bias_of(const SweepResult& result, std::size_t index, const Distance& distance) {
  const Cell& cell = result.cells[index];
  const Curve curve = curve_of(cell, std::string(distance.name));
  Candidate candidate{{.cell = index, .x = spec_of(cell).step_size, .left_out = divergence_in(cell)}, curve.kind};
  FitPoint& point = candidate.point;
  if (point.left_out.empty()) point.left_out = curve.why_short;
  if (!point.left_out.empty()) return candidate;

  const Point plateau = plateau_of(curve);
  candidate.kind = plateau.kind;
  point.y = plateau.value;
  point.low = plateau.value - 1.96 * plateau.error;
  point.high = plateau.value + 1.96 * plateau.error;
  // Nearer the floor, the points that happen to read high would be the ones kept, and would flatten the slope.
  constexpr double least_errors = 6;
  if (curve.is_stuck || !has_settled(curve, plateau.value / 50)) {
    point.left_out = why_unsettled(cell, curve);
    point.y.reset();
  } else if (plateau.is_capped) {
    point.left_out = fmt::format("the estimator is capped at {:.3g}", plateau.value);
    point.is_censored = true;
  } else if (plateau.value < std::max(2 * plateau.floor, least_errors * plateau.error)) {
    point.left_out = fmt::format("{:.3g} +- {:.2g} is too near the noise (floor {:.2g}); use more chains",
                                 plateau.value, plateau.error, plateau.floor);
  } else {
    candidate.y = [plateau](double errors) { return plateau.value + errors * plateau.error; };
  }
  return candidate;
}

std::string start_of(const Spec& spec) {
  std::string start = spec.init.name;
  for (const auto& [name, value] : spec.init.parameters) start += fmt::format(" {}={}", name, to_text(value));
  return start;
}

void add_theorem(const Spec& spec, Fit& fit) {
  if (fit.against == Against::step_size) return;
  try {
    const std::optional<Bound> bound = best_bound(spec, fit.metric);
    if (!bound) return;
    fit.theorem = bound->theorem;
    fit.theorem_exponent = (fit.against == Against::dim ? bound->dim : bound->inv_epsilon).value();
  } catch (const InputError&) {
    // A stored sweep's data files may have moved, and the fit stands without them.
  }
}

class Gatherer {
 public:
  explicit Gatherer(SweepResult& result) : result_(&result) {}

  /// The candidate joins those that differ from it only in the keys that are `varied`.
  void add(Fit fit, const std::vector<std::string>& varied, double x, Candidate candidate) {
    const Cell& cell = result_->cells[candidate.point.cell];
    fit.series = describe(result_->keys, cell, varied);
    const auto [place, is_new] =
        places_.try_emplace({fit.against, fit.metric, fit.series, fit.epsilon}, groups_.size());
    if (is_new) groups_.emplace_back(std::move(fit), std::vector<Candidate>{});
    candidate.point.x = x;
    groups_[place->second].second.push_back(std::move(candidate));
  }

  void finish() {
    for (auto& [fit, candidates] : groups_) {
      if (candidates.size() > 1) result_->fits.push_back(fitted(std::move(fit), candidates));
    }
    std::ranges::stable_sort(result_->fits, {}, &Fit::against);
  }

 private:
  Fit fitted(Fit fit, std::vector<Candidate>& candidates) const {
    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return each.point.x; });
    std::vector<Observation> used;
    for (Candidate& candidate : candidates) {
      FitPoint& point = candidate.point;
      if (candidate.y && !used.empty() && used.back().x == point.x) point.left_out = "another cell has the same value";
      if (point.left_out.empty()) {
        used.push_back({point.x, candidate.y});
        point.y = candidate.y(0);
        point.low = candidate.y(-1.96);
        point.high = candidate.y(1.96);
        fit.kind = std::max(fit.kind, candidate.kind);
      }
      fit.points.push_back(point);
    }
    if (used.empty()) fit.kind = std::ranges::max(candidates, {}, &Candidate::kind).kind;
    if (used.size() > 1) fit.slope = fit_power_law(used);
    for (std::size_t i = 1; i < used.size(); ++i)
      fit.local_slopes.push_back(fit_power_law(std::span(used).subspan(i - 1, 2)));
    const Cell& last = result_->cells[fit.points.back().cell];
    fit.step_rule = fit.against == Against::step_size ? "varied" : last.step_rule;
    fit.start = start_of(spec_of(last));
    add_theorem(spec_of(last), fit);
    return fit;
  }

  SweepResult* result_;
  std::map<std::tuple<Against, std::string, std::string, std::optional<double>>, std::size_t> places_;
  std::vector<std::pair<Fit, std::vector<Candidate>>> groups_;
};

}  // namespace

std::vector<std::string> left_out_of(const Fit& fit) {
  std::vector<std::string> lines;
  const bool is_inverse = fit.against == Against::inv_epsilon;
  for (const FitPoint& point : fit.points) {
    if (point.left_out.empty()) continue;
    lines.push_back(fmt::format("{} = {:.7g}, {}", is_inverse ? "epsilon" : name_of(fit.against),
                                is_inverse ? 1 / point.x : point.x, point.left_out));
  }
  return lines;
}

void analyse(SweepResult& result) {
  const auto is_swept = [&](const char* key) { return std::ranges::contains(result.keys, key); };
  Gatherer gatherer(result);
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    const Cell& cell = result.cells[index];
    if (cell.replicates.empty()) continue;
    const Spec& spec = spec_of(cell);
    const double step_error = step_error_of(cell);
    const Curve curve = result.metric.empty() ? Curve{} : curve_of(cell, result.metric);
    for (const double epsilon : cell.tuned_for ? std::vector{*cell.tuned_for} : result.epsilon) {
      Verdict verdict = judge(cell, curve, result.metric, epsilon);
      verdict.needed.cell = index;
      result.steps.push_back(verdict.needed);
      if (is_swept("dim")) {
        gatherer.add({.against = Against::dim, .metric = result.metric, .epsilon = epsilon}, {"dim", "epsilon"},
                     double(spec.dim), candidate_of(verdict, step_error));
      }
      gatherer.add({.against = Against::inv_epsilon, .metric = result.metric}, {"epsilon"}, 1 / epsilon,
                   candidate_of(verdict, cell.tuned_for ? step_error : 0));
    }
    if (!is_swept("step_size") || spec.step_decay != 0) continue;
    for (const std::string& metric : spec.metrics) {
      if (const Distance* distance = find_distance(metric)) {
        gatherer.add({.against = Against::step_size, .metric = metric}, {"step_size"}, spec.step_size,
                     bias_of(result, index, *distance));
      }
    }
  }
  gatherer.finish();
}

}  // namespace sweeping
}  // namespace mixula
