#include "sweep/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "formula/formula.hpp"
#include "input/checks.hpp"
#include "input/host_memory.hpp"
#include "io/sweep_file.hpp"
#include "metrics/measurer.hpp"
#include "model/schedule.hpp"
#include "study/reference_source.hpp"
#include "sweep/distances.hpp"
#include "sweep/identity.hpp"
#include "sweep/parameter_filter.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::sweeping {
namespace {

constexpr std::int64_t max_ensembles = 1'000'000;

bool names_component(const Axis& axis) { return !axis.key.contains('.') || axis.key.ends_with(".name"); }

void check_grid(const Sweep& grid) {
  for (const Axis& axis : grid.axes) {
    if (axis.values.empty()) throw InputError(fmt::format("sweep.{} lists no values", axis.key));
    if (std::ranges::count(grid.axes, axis.key, &Axis::key) > 1) {
      throw InputError(fmt::format("sweep.{} is given twice", axis.key));
    }
  }
  if (!grid.convergence) return;
  const std::vector<double>& epsilon = grid.convergence->epsilon;
  if (epsilon.empty()) throw InputError("set convergence.epsilon to the accuracies to reach");
  for (const double each : epsilon) {
    require_positive("convergence.epsilon", each);
    require(std::ranges::count(epsilon, each) == 1, "convergence.epsilon", each, "is listed twice");
  }
  require_distance("convergence.metric", grid.convergence->metric);
}

/// Steps spaced evenly in their logarithm, so that a larger budget only adds to them.
std::vector<std::int64_t> open_ended_steps(const Spec& spec) {
  const auto* per_tenfold = std::get_if<std::int64_t>(&spec.measure_at);
  require(per_tenfold != nullptr, "measure_at", "a list",
          "with max_steps it must be a count, the measurements for each tenfold of steps");
  require_between("measure_at", *per_tenfold, 8, 1000);
  std::vector<std::int64_t> steps{0};
  for (int i = 0; steps.back() < spec.steps; ++i) {
    const std::int64_t step = std::min<std::int64_t>(spec.steps, std::llround(std::pow(10, i / double(*per_tenfold))));
    if (step > steps.back()) steps.push_back(step);
  }
  return steps;
}

/// Underdamped chains swing about the target, and geometric spacing would step over whole swings.
void add_steps_for_oscillation(const model::Problem& problem, Spec& spec) {
  const auto friction = problem.spec.scheme.parameters.find("friction");
  if (friction == problem.spec.scheme.parameters.end()) return;
  constexpr double most_added = 4000;
  // An unknown step is taken at a share of the target's width, as a stable one must be.
  const double width = problem.limits_follow_from_profile() ? problem.laws.coordinate_sd : 0;
  const bool is_known = spec.step_size > 0 && width > 0;
  const double spacing = is_known ? std::ceil(0.2 * width / spec.step_size) : 1;
  const double swinging = is_known ? 20 / (friction->second.values.front() * spec.step_size) : 1000;
  const auto last = std::int64_t(std::min({swinging, most_added * spacing, double(spec.steps)}));
  auto& steps = std::get<std::vector<std::int64_t>>(spec.measure_at);
  for (std::int64_t step = 0; step < last; step += std::int64_t(spacing)) steps.push_back(step);
  spec.measure_at = model::measuring_steps(spec);
}

double step_by_rule(const std::string& rule, std::int64_t dim) {
  try {
    return formula::value_of(rule, dim);
  } catch (const InputError& error) {
    throw InputError(fmt::format("step_size must be a number, auto or a formula in d: {}", error.what()));
  }
}

std::string step_rule_of(const Sweep& own) {
  std::string rule = own.base.auto_step_size ? "auto" : fmt::format("{}", own.base.step_size);
  if (!own.step_rule.empty()) rule = own.step_rule;
  if (own.bias_share) rule = fmt::format("tuned to a bias of {} epsilon", *own.bias_share);
  return own.base.step_decay == 0 ? rule : fmt::format("{}, decaying as k^-{}", rule, own.base.step_decay);
}

void add_metrics(const Sweep& own, std::vector<std::string>& metrics) {
  if (own.convergence && !std::ranges::contains(metrics, own.convergence->metric)) {
    metrics.push_back(own.convergence->metric);
  }
  if (own.max_steps && std::ranges::none_of(metrics, shows_settling)) metrics.emplace_back("r2");
}

/// `own` is the sweep with this cell's values in place of its axes.
void plan_cell(Sweep own, const FileDigests& digests, bool machine_is_swept, PlannedCell& planned) {
  Spec& spec = own.base;
  require_between("replicates", own.replicates, 1, max_ensembles);
  planned.replicates = own.replicates;
  if (own.bias_share) {
    require(*own.bias_share > 0 && *own.bias_share < 1, "bias_share", *own.bias_share, "must be between 0 and 1");
    require(planned.cell.tuned_for.has_value(), "bias_share", *own.bias_share, "needs convergence.epsilon");
    require(spec.step_decay == 0, "step_decay", spec.step_decay, "leaves no stationary bias for bias_share to set");
    planned.goal = {own.convergence->metric, *own.bias_share * *planned.cell.tuned_for};
    planned.tuned_to = planned.goal;
  }
  add_metrics(own, spec.metrics);
  planned.cell.step_rule = step_rule_of(own);
  const Identity identity = identify(own, planned.goal, digests, machine_is_swept);
  planned.cell.id = identity.id;
  planned.seed_text = identity.seed_text;

  const bool is_spaced_for_us = spec.measure_at.index() == 0 && (own.max_steps || own.convergence);
  if (own.max_steps) {
    require_between("max_steps", *own.max_steps, std::max<std::int64_t>(spec.steps, 1), max_steps);
    planned.settles_after = std::exchange(spec.steps, *own.max_steps);
    spec.measure_at = open_ended_steps(spec);
  } else if (auto* listed = std::get_if<std::vector<std::int64_t>>(&spec.measure_at);
             listed != nullptr && own.convergence) {
    listed->push_back(0);
  }
  // The step is left out of the check where it follows from what the check finds.
  Spec checked = spec;
  if (own.bias_share || !own.step_rule.empty()) checked.auto_step_size = true;
  const model::Problem problem = model::resolve(std::move(checked));
  metrics::check_metrics(spec.metrics, problem.spec, &problem);
  require(!own.bias_share || !problem.scheme.functor.needs.may_reject, "scheme", spec.scheme.name,
          "has no step bias for bias_share to set; give step_size");
  spec.dim = problem.spec.dim;
  spec.chains = problem.spec.chains;
  spec.measure_at = problem.spec.measure_at;
  if (!own.step_rule.empty()) {
    spec.step_size = step_by_rule(own.step_rule, spec.dim);
    spec.auto_step_size = false;
    require_positive("step_size", spec.step_size);
  }
  if (problem.limits_follow_from_profile()) planned.variance = std::pow(problem.laws.coordinate_sd, 2);
  if (is_spaced_for_us) add_steps_for_oscillation(problem, spec);
  planned.starts_warm = problem.start.is_warm;
  if (problem.target.has_draws()) planned.bias_check = BiasCheck::from_target;
  if (problem.scheme.functor.needs.may_reject) planned.bias_check = BiasCheck::is_zero;
  const backend::Matrix states = backend::extents(spec.chains, spec.dim, problem.scalar_bytes());
  planned.spec = spec;
  planned.notes = reference_notes(problem);
  planned.workload = study::Workload::of_run(problem, planned.expected_steps());
  planned.bytes = 2 * planned.width() * states.scalar_bytes +
                  metrics::bytes_for_measuring(problem.spec, &problem, states, spec.chains);
  planned.result_bytes = double(own.replicates) * double(std::get<1>(spec.measure_at).size()) *
                         metrics::bytes_for_estimates(problem.spec, &problem);
}

/// Where a cell lies on each axis.
using Place = std::vector<std::size_t>;

std::vector<Place> places_in(const std::vector<std::size_t>& sizes, std::int64_t replicates) {
  const double count = std::ranges::fold_left(sizes, 1.0, std::multiplies());
  if (count * double(replicates) > max_ensembles) {
    throw InputError(fmt::format("the sweep has {:.0f} cells of {} replicates, and the limit is {} in all", count,
                                 replicates, max_ensembles));
  }
  std::vector<Place> places(std::size_t(count), Place(sizes.size()));
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t axis = sizes.size(), rest = i; axis-- > 0; rest /= sizes[axis])
      places[i][axis] = rest % sizes[axis];
  }
  return places;
}

}  // namespace

std::int64_t PlannedCell::expected_steps() const {
  if (!settles_after) return spec.steps;
  constexpr double relaxations = 12;
  const double step_size = spec.step_size > 0 ? spec.step_size : variance / std::sqrt(25.0 * double(spec.dim));
  return std::llround(std::clamp(relaxations * variance / step_size, double(*settles_after), double(spec.steps)));
}

double PlannedCell::expected_updates() const {
  constexpr double for_setting_up = 1e7;
  return for_setting_up + width() * double(expected_steps());
}

Plan make_plan(const Sweep& grid) {
  check_grid(grid);
  require_between("threads", grid.base.threads, 0, 1024);
  Plan plan{.keys = {}, .cells = {}, .threads = threads_for(grid.base.threads)};
  std::vector<std::size_t> sizes;
  for (const Axis& axis : grid.axes) {
    plan.keys.push_back(axis.key);
    sizes.push_back(axis.values.size());
  }
  const bool is_tuned = grid.convergence && (grid.bias_share || std::ranges::contains(plan.keys, "bias_share"));
  if (is_tuned) sizes.push_back(grid.convergence->epsilon.size());
  const bool machine_is_swept =
      std::ranges::contains(plan.keys, "backend") || std::ranges::contains(plan.keys, "threads");
  const std::vector<Place> places = places_in(sizes, grid.replicates);

  Sweep shared = grid;
  shared.axes.clear();
  const FileDigests digests;
  const ParameterFilter filter(grid);
  plan.cells.resize(places.size());
  for_each_index(places.size(), plan.threads, [&](std::size_t index) {
    const Place& place = places[index];
    Cell& cell = plan.cells[index].cell;
    for (std::size_t a = 0; a < grid.axes.size(); ++a) {
      cell.labels.push_back(io::label_of({grid.axes[a].key, grid.axes[a].values[place[a]]}));
    }
    if (is_tuned) cell.tuned_for = grid.convergence->epsilon[place.back()];
    naming_cell(plan.keys, cell, [&] {
      Sweep own = shared;
      for (const bool names : {true, false}) {
        for (std::size_t a = 0; a < grid.axes.size(); ++a) {
          if (names_component(grid.axes[a]) == names) io::apply({grid.axes[a].key, grid.axes[a].values[place[a]]}, own);
        }
      }
      for (const std::string& key : filter.apply(own.base)) {
        const auto axis = std::size_t(std::ranges::find(plan.keys, key) - plan.keys.begin());
        if (axis == plan.keys.size()) continue;
        // The other values of this axis would give the same cell again.
        if (place[axis] > 0) return;
        cell.labels[axis].clear();
      }
      plan_cell(std::move(own), digests, machine_is_swept, plan.cells[index]);
    });
  });

  std::erase_if(plan.cells, [](const PlannedCell& planned) { return planned.cell.id.empty(); });
  std::set<std::string_view> ids;
  double result_bytes = 0;
  for (const PlannedCell& planned : plan.cells) {
    result_bytes += planned.result_bytes;
    if (!ids.insert(planned.cell.id).second) {
      throw InputError(
          fmt::format("the sweep has the cell {} twice; list each value once, and sweep only keys that "
                      "change a run",
                      describe(plan.keys, planned.cell)));
    }
  }
  require_host_memory(result_bytes, "holding the sweep's results", "use fewer cells, measurements or metrics");
  return plan;
}

std::string describe(const std::vector<std::string>& keys, const Cell& cell, const std::vector<std::string>& skipped) {
  std::vector<std::string> parts;
  for (std::size_t a = 0; a < keys.size(); ++a) {
    if (!std::ranges::contains(skipped, keys[a]) && !cell.labels[a].empty())
      parts.push_back(keys[a] + " = " + cell.labels[a]);
  }
  if (cell.tuned_for && !std::ranges::contains(skipped, "epsilon")) {
    parts.push_back(fmt::format("epsilon = {}", *cell.tuned_for));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void naming_cell(const std::vector<std::string>& keys, const Cell& cell, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    const std::string name = describe(keys, cell);
    if (name.empty()) throw;
    throw InputError(fmt::format("{} (in the cell {})", error.what(), name));
  }
}

}  // namespace mixula::sweeping
