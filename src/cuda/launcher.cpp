#include "cuda/launcher.hpp"

#include <algorithm>

#include "cuda/handles.hpp"
#include "cuda/placement.hpp"
#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using kernels::Advance;
using kernels::Chains;
using kernels::Ledger;

ChainOptions validated(const ChainOptions& options) {
  validate(options);
  return options;
}

double step_cost(Index dim, const Needs& needs, const PotentialTraits& potential) {
  return backend::cost_of_step(dim, needs, potential.cost + 2.0 * potential.whitening.factor.count * double(dim));
}

}  // namespace

int longest_launch(const backend::Throughput& card, const kernels::Shape& shape, Index chains, double step_cost,
                   int scalar_bytes) {
  constexpr double launch_seconds = 0.1;
  const double step_seconds = card.seconds_for(step_cost, double(chains), 1 << shape.log2_lanes, scalar_bytes);
  return int(std::clamp<double>(launch_seconds / step_seconds, 1, max_steps_per_walk));
}

Launcher::Launcher(const ChainOptions& options, int scalar_bytes, const Footprint& footprint,
                   const PotentialTraits& potential, const kernels::Allocator& memory, cudaStream_t stream,
                   std::int64_t whole_chains)
    : options_(validated(options)),
      whitening_(potential.whitening),
      grid_(options.dim, options.chains, scalar_bytes, footprint, memory, whole_chains),
      longest_launch_(longest_launch(throughput_of(memory.device), grid_.shape(), options.chains,
                                     step_cost(options.dim, footprint.needs, potential), scalar_bytes)),
      ledger_(memory.allocate(sizeof(Ledger))),
      second_(memory.allocate(
          has_second_in_memory(grid_.shape(), footprint.needs) ? options.chains * options.dim * scalar_bytes : 0)),
      accepted_(memory.allocate(footprint.needs.may_reject ? options.chains * std::int64_t{sizeof(double)} : 0)) {
  restart(options.first_step, stream);
  // It changes nothing, but loads the kernel that every advance ends with.
  const DeviceScope scope(grid_.device());
  post_to_ledger(ledger(), 0, stream);
}

void Launcher::load(const void* kernel) const {
  const DeviceScope scope(grid_.device());
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
}

void Launcher::advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
                       cudaStream_t stream) {
  require_between("steps", steps, 0, max_steps);
  const Phase phase("mixula advance");
  const DeviceScope scope(grid_.device());
  if (states == nullptr || states != reachable_states_) require_reachable(states, grid_.device());
  reachable_states_ = states;
  const Chains chains{states,        second_.get(),     nullptr, options_.chains, options_.first_chain,
                      options_.seed, int(options_.dim), 0};
  do {
    const Advance advance{{options_.step_size, options_.step_decay, options_.escape_radius},
                          ledger(),
                          accepted(),
                          int(std::min<Index>(steps, longest_launch_)),
                          whitening_};
    grid_.launch(kernel, chains, {&advance, potential, scheme}, stream);
    post_to_ledger(ledger(), advance.steps, stream);
    steps -= advance.steps;
  } while (steps > 0);
}

void Launcher::restart(std::int64_t step, cudaStream_t stream) {
  const DeviceScope scope(grid_.device());
  open_ledger(ledger(), step, stream);
}

void Launcher::resume(std::int64_t step, std::int64_t opening_step, std::optional<std::int64_t> first_diverged,
                      cudaStream_t stream) {
  const DeviceScope scope(grid_.device());
  const Ledger resumed{step, opening_step, 0, 0, static_cast<unsigned long long>(first_diverged.value_or(-1))};
  check(cudaMemcpyAsync(ledger(), &resumed, sizeof resumed, cudaMemcpyHostToDevice, stream), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

Divergence Launcher::divergence(cudaStream_t stream) const {
  const DeviceScope scope(grid_.device());
  Ledger copy{};
  check(cudaMemcpyAsync(&copy, ledger(), sizeof copy, cudaMemcpyDeviceToHost, stream), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  if (copy.diverged == 0) return {};
  return {std::int64_t(copy.diverged), std::int64_t(copy.first_diverged)};
}

}  // namespace mixula::gpu
