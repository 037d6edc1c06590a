#include "study/setup.hpp"

#include <algorithm>

#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "study/devices.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::study {
namespace {

using ranks::Spread;

void require_memory(const Spec& spec, const backend::Device& device, const Placement& placement, double state_bytes,
                    double measuring_bytes) {
  const double free_bytes = placement.free_bytes(device);
  if (state_bytes + measuring_bytes <= free_bytes) return;
  throw InputError(fmt::format(
      "chains = {}, dim = {}: the run needs {:.3g} GB of memory for the states and {:.3g} GB to measure them, and "
      "the {} has {:.3g} GB free{}; use fewer chains{}",
      spec.chains, spec.dim, state_bytes / 1e9, measuring_bytes / 1e9, spec.backend == Backend::cuda ? "GPU" : "host",
      free_bytes / 1e9, placement.group().is_alone() ? "" : ", all for one rank",
      spec.backend == Backend::cuda ? ", or backend = cpu" : ""));
}

/// An unsettled precision counts as float64, so that a GPU is taken only if the run is sure to fit.
double bytes_at_most(const model::Problem& problem, backend::Device& device, const ranks::Group& group,
                     Index reference_rows) {
  const Spec& spec = problem.spec;
  const int bytes = spec.precision == Precision::float32 ? sizeof(float) : sizeof(double);
  const Spread states = Spread::deal(group, backend::extents(spec.chains, spec.dim, bytes), spec.superchain_size);
  return std::max(bytes_for_stepping(problem, device, states.own), tuning::bytes_for_warm_up(problem, group)) +
         metrics::bytes_for_measuring(spec, &problem, states, reference_rows);
}

/// Tuning takes time, so what can be refused without it is refused first.
tuning::Tuning tuned(model::Problem& problem, backend::Device& device, const Placement& placement,
                     Index reference_rows) {
  const Spec& spec = problem.spec;
  const Spread least = placement.deal(spec, problem.scalar_bytes());
  require_memory(spec, device, placement,
                 std::max(double(least.own.rows) * double(spec.dim) * least.scalar_bytes,
                          tuning::bytes_for_warm_up(problem, placement.group())),
                 metrics::bytes_for_measuring(spec, &problem, least, reference_rows));
  return tuning::tune(device, problem, placement.group());
}

/// A spec that says nothing of its length is for a caller who drives the chains, and is taken as a long run.
std::int64_t expected_steps(const Spec& given) {
  constexpr std::int64_t long_run = 10'000;
  return given.steps == 0 && std::holds_alternative<std::int64_t>(given.measure_at) ? long_run : given.steps;
}

}  // namespace

Setup set_up(model::Problem& problem, const Spec& given, const io::FixedSettings& settings, Index reference_rows,
             const ranks::Group& group, const SavedEnsemble* saved, const Spec* earlier) {
  Spec& spec = problem.spec;
  if (saved != nullptr) earlier = &saved->header().chosen;
  if (earlier != nullptr) spec.backend = resumed_backend(given.backend, earlier->backend);
  if (earlier != nullptr && earlier->init.name == "warm") {
    problem.start.is_warm = true;
    spec.init = earlier->init;
  }
  const auto needs = [&](backend::Device& device) { return bytes_at_most(problem, device, group, reference_rows); };
  const auto workload = [&] { return Workload::of_run(problem, expected_steps(given)); };
  const auto place = [&](Setup& setup, Backend backend) {
    spec.backend = backend;
    setup.placement.emplace(group, spec, io::fingerprint_of(settings), *setup.device);
  };
  ChosenDevice chosen = choose_device(spec, workload(), needs, group);
  const bool may_move = spec.backend == Backend::automatic && chosen.backend == Backend::cuda;
  Setup setup{std::move(chosen.device)};
  place(setup, chosen.backend);
  setup.tuning = saved != nullptr ? saved->adopt(settings, problem)
                                  : tuned(problem, *setup.device, *setup.placement, reference_rows);
  if (earlier != nullptr) {
    if (spec.step_size != earlier->step_size) {
      std::erase_if(problem.warnings,
                    [&](const std::string& text) { return saved == nullptr && text.contains("auto chose"); });
    }
    spec.step_size = earlier->step_size;
    spec.precision = earlier->precision;
    spec.escape_radius = earlier->escape_radius;
    spec.burn_in = earlier->burn_in;
  }
  if (chosen.warning) problem.warnings.push_back(*chosen.warning);
  if (!may_move) return setup;

  // Tuning may have called for float64, at which many cards are slower than their host.
  const Workload own = workload().shared_by(group.size());
  if (group.any(own.seconds_on_gpu(gpu::runtime().throughput(gpu::chosen())) <
                own.seconds_on_cpu(threads_for(spec.threads)))) {
    return setup;
  }
  Setup moved{open_device(Backend::cpu, spec.threads)};
  place(moved, Backend::cpu);
  moved.tuning.preconditioner = std::move(setup.tuning.preconditioner);
  if (const std::optional<backend::OwnedMatrix>& warm = setup.tuning.warm_states) {
    const backend::Matrix& copy = moved.tuning.warm_states.emplace(*moved.device, warm->view()).view();
    setup.device->download(copy.data, warm->view().data, copy.bytes());
  }
  return moved;
}

double bytes_for_stepping(const model::Problem& problem, backend::Device& device, const backend::Matrix& states) {
  backend::Dynamics dynamics{problem.target.functor, problem.scheme.functor};
  if (problem.preconditioning.is_wanted()) dynamics.whitening.emplace();
  const double copies = dynamics.whitening ? 2 : 1;
  return copies * double(states.rows) * double(states.columns) * states.scalar_bytes +
         device.stepping().sampler_bytes(states, dynamics);
}

Spread fitted_extents(const model::Problem& problem, backend::Device& device, const Placement& placement,
                      Index reference_rows) {
  const Spec& spec = problem.spec;
  placement.group().require_same("their automatic choices",
                                 fmt::format("step_size {} in {}", spec.step_size, name_of(spec.precision)));
  const Spread states = placement.deal(spec, problem.scalar_bytes());
  require_memory(spec, device, placement, bytes_for_stepping(problem, device, states.own),
                 metrics::bytes_for_measuring(spec, &problem, states, reference_rows));
  return states;
}

}  // namespace mixula::study
