// A dry run: a few cells are timed at a reduced size, and the rest are scaled from the nearest of them.
#include <fmt/core.h>

#include <mixula/sweep.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "io/spec_json.hpp"
#include "study/stopwatch.hpp"
#include "sweep/backends.hpp"
#include "sweep/floors.hpp"
#include "sweep/folder.hpp"
#include "sweep/notes.hpp"
#include "sweep/step_tuning.hpp"

namespace mixula::sweeping {
namespace {

using study::seconds_for;

struct Probe {
  double chains = 0;
  double dim = 0;
  double seconds_to_set_up = 0;
  double seconds_a_step = 0;
  double seconds_a_measurement = 0;
  std::string device{};
  bool is_on_cpu = true;
};

Probe probe(const PlannedCell& planned, int threads) {
  constexpr double timed_seconds = 0.01;
  // Timed on one core, a cell that runs beside others is as fast as in the sweep.
  const Spec spec = reduced_spec(planned, 1);
  std::optional<Ensemble> ensemble;
  Probe found{double(spec.chains), double(spec.dim)};
  const double first_use = seconds_for([&] { static_cast<void>(Ensemble(spec).divergence()); });
  // The first ensemble may have had a kernel to compile, which later ones find in the cache.
  found.seconds_to_set_up = std::min(first_use, seconds_for([&] { ensemble.emplace(spec); }));
  found.seconds_to_set_up += seconds_for([&] { static_cast<void>(ensemble->measure(spec.metrics)); });
  found.seconds_a_measurement = seconds_for([&] { static_cast<void>(ensemble->measure(spec.metrics)); });
  for (std::int64_t steps = 8; found.seconds_a_step * double(steps) < 4 * timed_seconds; steps *= 4) {
    found.seconds_a_step = seconds_for([&] {
                             ensemble->advance(steps);
                             static_cast<void>(ensemble->divergence());
                           }) /
                           double(steps);
    if (steps >= planned.spec.steps) break;
  }
  found.is_on_cpu = ensemble->spec().backend == Backend::cpu;
  found.device = found.is_on_cpu ? fmt::format("{} x {}", threads, ensemble->device()) : ensemble->device();
  return found;
}

/// Zero for cells that cost the same.
double unlikeness(const Spec& a, const Spec& b) {
  const bool is_other_code = a.potential.name != b.potential.name || a.scheme.name != b.scheme.name ||
                             a.precision != b.precision || a.backend != b.backend || a.metrics != b.metrics;
  const auto same_values = [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.values == y.second.values && x.second.texts == y.second.texts;
  };
  const bool is_other_target = !std::ranges::equal(a.potential.parameters, b.potential.parameters, same_values);
  return 100 * double(is_other_code) + 0.1 * double(is_other_target) +
         std::abs(std::log(double(a.dim) / double(b.dim))) + std::abs(std::log(double(a.chains) / double(b.chains)));
}

/// Probes the cell that is least like any probed so far, until the time is up. Returns each cell's nearest.
std::vector<std::size_t> probe_cells(const Plan& plan, std::vector<Probe>& probes) {
  constexpr double most_seconds = 2;
  std::vector<double> gaps(plan.cells.size(), HUGE_VAL);
  std::vector<std::size_t> nearest(plan.cells.size());
  for (double spent = 0; spent < most_seconds && std::ranges::max(gaps) > 0;) {
    const PlannedCell& next = plan.cells[std::ranges::max_element(gaps) - gaps.begin()];
    spent +=
        seconds_for([&] { naming_cell(plan.keys, next.cell, [&] { probes.push_back(probe(next, plan.threads)); }); });
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      const double gap = unlikeness(plan.cells[i].spec, next.spec);
      if (gap < gaps[i]) nearest[i] = probes.size() - 1;
      gaps[i] = std::min(gaps[i], gap);
    }
  }
  return nearest;
}

CellForecast scaled(PlannedCell planned, const Probe& probe, int threads) {
  const Spec& spec = planned.spec;
  if (planned.goal) planned.spec.step_size = exact_step_for(planned).value_or(0);
  CellForecast cell{planned.cell.labels, spec.dim, planned.replicates - std::ssize(planned.cell.replicates),
                    planned.expected_steps(), planned.bytes};
  const auto& schedule = std::get<std::vector<std::int64_t>>(spec.measure_at);
  const auto measurements = double(std::ranges::upper_bound(schedule, cell.steps) - schedule.begin());
  const double size = planned.width() / (probe.chains * probe.dim);
  const double seconds = probe.seconds_to_set_up + size * (double(cell.steps) * probe.seconds_a_step +
                                                           measurements * probe.seconds_a_measurement);
  cell.seconds = double(cell.replicates_left) * seconds / (probe.is_on_cpu ? threads : 1);
  return cell;
}

/// The same for cells that have the same floors, whatever their steps and seeds.
std::string key_of_floors(Spec spec) {
  spec.step_size = 0;
  spec.seed = 0;
  spec.steps = 0;
  spec.measure_at = std::int64_t{1};
  return io::spec_to_json(spec).dump(-1, ' ', false, io::Json::error_handler_t::replace);
}

}  // namespace
}  // namespace mixula::sweeping

namespace mixula {

Forecast forecast(const Sweep& grid, const SweepOptions& options) {
  using namespace sweeping;
  Plan plan = make_plan(grid);
  if (!options.out.empty()) adopt_stored(options, plan);
  if (const auto fallback = settle_backends(plan); fallback && options.on_note) options.on_note(*fallback);
  announce(plan, replicates_of(plan, std::nullopt), options);
  std::vector<Probe> probes;
  const std::vector<std::size_t> nearest = probe_cells(plan, probes);
  Forecast all{plan.keys, {}, probes.front().device};
  if (plan.cells.front().cell.tuned_for) all.keys.emplace_back("epsilon");
  std::map<std::string, std::vector<Estimate>> floors;
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    const PlannedCell& planned = plan.cells[i];
    CellForecast& cell = all.cells.emplace_back(scaled(planned, probes[nearest[i]], plan.threads));
    const auto [known, is_new] = floors.try_emplace(key_of_floors(planned.spec));
    if (is_new) naming_cell(plan.keys, planned.cell, [&] { known->second = floors_at_target(planned, plan.threads); });
    cell.floors = known->second;
    if (const auto& epsilon = planned.cell.tuned_for) cell.labels.push_back(fmt::format("{}", *epsilon));
  }
  return all;
}

}  // namespace mixula
