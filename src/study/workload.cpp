#include "study/workload.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/measurer.hpp"
#include "study/reference_run.hpp"
#include "study/reference_source.hpp"

namespace mixula::study {

Workload Workload::of_run(const model::Problem& problem, std::int64_t steps) {
  const Spec& spec = problem.spec;
  const backend::Functor& potential = problem.target.functor;
  const Needs& needs = problem.scheme.functor.needs;
  const auto dim = double(spec.dim);
  double gradient_cost = potential.cost;
  if (needs.samples_rows) {
    gradient_cost *= spec.scheme.parameters.at("batch_size").values.front() / double(problem.target.data_rows);
  }
  if (problem.preconditioning.dense) gradient_cost += 2 * dim * dim;
  double cost = double(steps + problem.preconditioning.warm_up.value_or(0)) *
                backend::cost_of_step(spec.dim, needs, gradient_cost);
  if (!reference_notes(problem).empty()) {
    // Most references settle in a fraction of the steps that they may take.
    const ReferencePlan plan = plan_reference_run(problem);
    cost += double(plan.chains) / double(spec.chains) * double(plan.most_steps) / 4 *
            backend::cost_of_step(spec.dim, {.vectors = 2}, potential.cost);
  }
  const auto& schedule = std::get<std::vector<std::int64_t>>(spec.measure_at);
  const auto measurements = double(std::ranges::upper_bound(schedule, steps) - schedule.begin());
  return {.chains = double(spec.chains),
          .dim = dim,
          .footprint = {needs, potential.structure.value_or(Structure::general), problem.preconditioning.is_wanted()},
          .stepping_cost = cost,
          .measuring_cost = measurements * metrics::cost_of_measuring(spec, &problem),
          .measurements = measurements,
          .scalar_bytes = problem.scalar_bytes()};
}

Workload Workload::of_comparison(const Spec& spec, int scalar_bytes) {
  return {.chains = double(spec.chains),
          .dim = double(spec.dim),
          .measuring_cost = metrics::cost_of_measuring(spec, nullptr),
          .measurements = 1,
          .scalar_bytes = scalar_bytes};
}

Workload Workload::shared_by(int ranks) const {
  Workload part = *this;
  part.chains = std::ceil(chains / ranks);
  part.measuring_cost /= ranks;
  return part;
}

double Workload::seconds_on_cpu(int threads) const {
  // A core takes a whole chain, or a whole tile of them for a coupled potential.
  const double tasks = footprint.coupled() ? std::ceil(chains / backend::throughput_of_cores(1).lanes) : chains;
  const backend::Throughput stepping = backend::throughput_of_cores(int(std::clamp<double>(tasks, 1, threads)));
  return stepping.seconds_for(stepping_cost, chains, footprint.coupled() ? 1 : dim, scalar_bytes) +
         measuring_cost / backend::throughput_of_cores(threads).rate * scalar_bytes / sizeof(float);
}

double Workload::seconds_on_gpu(const backend::Throughput& card) const {
  constexpr double waits_of_a_measurement = 5e-4;
  const double team = footprint.structure == Structure::general ? 1 : std::ceil(dim / block_coordinates);
  // Measuring adds up in float64, whatever the chains' precision.
  return card.seconds_for(stepping_cost, chains, team, scalar_bytes) +
         measuring_cost / card.rate * card.float64_slowdown + measurements * waits_of_a_measurement;
}

}  // namespace mixula::study
