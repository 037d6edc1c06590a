#include "sweep/floors.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "metrics/measurer.hpp"
#include "metrics/metric_table.hpp"
#include "sweep/cell_run.hpp"
#include "sweep/distances.hpp"
#include "sweep/reference_start.hpp"

namespace mixula::sweeping {

Spec reduced_spec(const PlannedCell& planned, int threads) {
  constexpr std::int64_t most_coordinates = 1 << 22;
  Spec spec = run_for(planned, 0, threads).spec;
  const std::int64_t most_chains = std::max<std::int64_t>(256, most_coordinates / spec.dim);
  const std::int64_t superchains = std::max<std::int64_t>(1, most_chains / spec.superchain_size);
  spec.chains = std::min(spec.chains, superchains * spec.superchain_size);
  if (planned.goal) spec.auto_step_size = true;
  return spec;
}

std::vector<Estimate> floors_at_target(const PlannedCell& planned, int threads) {
  Ensemble ensemble(reduced_spec(planned, threads));
  const Spec& spec = ensemble.spec();
  const model::Problem problem = model::resolve(spec);
  const std::vector<std::string> to_reference = metrics::users_of_reference(spec, &problem);
  // A distance to the target's own law has one floor wherever the chains are, and keeps its symmetry at the start. The
  // floor of any other follows the bound that is best where they are.
  std::vector<std::string> to_law;
  std::vector<std::string> others;
  for (const std::string& name : spec.metrics) {
    if (find_distance(name) == nullptr) continue;
    const bool is_to_law =
        metrics::metric_named(name).input == metrics::Input::target && !std::ranges::contains(to_reference, name);
    (is_to_law ? to_law : others).push_back(name);
  }
  std::vector<Estimate> estimates = ensemble.measure(to_law);
  const std::int64_t rows = others.empty() ? 0 : move_to_reference(ensemble);
  estimates.append_range(ensemble.measure(others));

  std::vector<Estimate> floors;
  for (const std::string& name : spec.metrics) {
    const auto estimate = std::ranges::find(estimates, name, &Estimate::metric);
    if (estimate == estimates.end() || !estimate->floor) continue;
    // More chains bring more exact draws with them, but no more rows of a file.
    const bool is_to_file = !spec.reference.empty() && std::ranges::contains(to_reference, name);
    const double of_file = is_to_file ? 1 / double(rows) : 0;
    const double fall = (1 / double(planned.spec.chains) + of_file) / (1 / double(spec.chains) + of_file);
    floors.push_back({.metric = name, .floor = *estimate->floor * std::pow(fall, find_distance(name)->order() / 2)});
  }
  return floors;
}

}  // namespace mixula::sweeping
