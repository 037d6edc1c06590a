// The kernels that evaluate a potential. nvcc and NVRTC instantiate this same text.
#pragma once

#include <mixula/kernels/chain.cuh>
#include <mixula/schemes/gradient.hpp>

namespace mixula::kernels {

/// A kernel's argument for a potential that lies in device memory.
template <class Potential>
struct InMemory {
  const Potential* potential;
};

template <class Potential>
__device__ __forceinline__ const Potential& potential_in(const Potential& given) {
  return given;
}

template <class Potential>
__device__ __forceinline__ const Potential& potential_in(const InMemory<Potential>& given) {
  return *given.potential;
}

template <class Given>
struct PotentialIn {
  using Type = Given;
};

template <class Potential>
struct PotentialIn<InMemory<Potential>> {
  using Type = Potential;
};

/// A spare team must stay for its warp's shuffles, unless each thread has its own chain in memory.
template <Residence Where>
__device__ __forceinline__ bool is_idle(const Chains& chains) {
  return Where == Residence::thread && Index{blockIdx.x} * blockDim.x + threadIdx.x >= chains.count;
}

/// Left to choose, ptxas spills a coupled potential's last few registers to fit one more block.
template <class Given>
inline constexpr int least_blocks = CoupledPotential<typename PotentialIn<Given>::Type> ? 1 : 0;

/// Takes advance.steps fused steps. A chain that diverges is stored as NaN, which keeps it diverged for good.
/// Where the team's width is known, its sums have no loop, and so several of them can overlap.
template <class Real, Residence Where, int Slots, class Given, class Scheme, bool Whitens = false,
          int Log2Lanes = any_width>
__global__ void __launch_bounds__(max_block_size<Where>, least_blocks<Given>)
    advance_kernel(Chains chains, Advance advance, Given given, Scheme scheme) {
  using Potential = typename PotentialIn<Given>::Type;
  constexpr Footprint footprint{Scheme::needs, structure_of<Potential>(), Whitens};
  if (is_idle<Where>(chains)) return;
  TeamChain<Real, Where, Slots, Log2Lanes> chain(chains, footprint);
  const auto& team = chain.space.team;
  const Index first_step = advance.ledger->step;
  const bool fresh = first_step == advance.ledger->opening_step;
  const Potential& potential = potential_in(given);
  WalkCounts<Real> counts;
  if constexpr (Whitens) {
    const Whitened<Potential> whitened{{}, potential, advance.whitening};
    counts = walk(scheme, whitened, chain, advance.rules, first_step, advance.steps, fresh);
  } else {
    counts = walk(scheme, potential, chain, advance.rules, first_step, advance.steps, fresh);
  }
  if constexpr (Scheme::needs.may_reject) {
    double* accepted = advance.accepted + team.row;
    if (team.leads()) *accepted = (fresh ? 0 : *accepted) + counts.accepted;
  }
  const auto sound_states = int(counts.sound_states);
  if (sound_states > advance.steps) {
    chain.template store<Slot::position>();
    if constexpr (Scheme::needs.keeps_second) chain.template store<Slot::second>();
    return;
  }
  chain.store_diverged();
  if (team.leads()) {
    atomicAdd(&advance.ledger->tally, 1ULL);
    atomicMin(&advance.ledger->first_diverged, static_cast<unsigned long long>(first_step + sound_states));
  }
}

/// Writes each chain's energy, and its gradient to chains.second unless that is null.
template <class Real, Residence Where, int Slots, class Given>
__global__ void __launch_bounds__(max_block_size<Where>) inspect_kernel(Chains chains, double* energies, Given given) {
  if (is_idle<Where>(chains)) return;
  TeamChain<Real, Where, Slots> chain(chains, {{}, structure_of<typename PotentialIn<Given>::Type>()});
  const Real energy = inspect(potential_in(given), chain, chains.second != nullptr);
  if (chains.second != nullptr) chain.template store<Slot::second>();
  if (chain.space.team.leads()) energies[chain.space.team.row] = energy;
}

}  // namespace mixula::kernels
