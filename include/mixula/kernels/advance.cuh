// The kernels that evaluate a potential. nvcc and NVRTC instantiate this same text.
#pragma once

#include <mixula/kernels/chain.cuh>
#include <mixula/potentials/structure.hpp>

namespace mixula::kernels {

/// Takes advance.steps fused steps. A chain that diverges is stored as NaN, which keeps it diverged for good.
template <class Real, Residence Where, int Slots, class Potential, class Scheme>
__global__ void __launch_bounds__(max_block_size<Where>)
    advance_kernel(Chains chains, Advance advance, Potential potential, Scheme scheme) {
  TeamChain<Real, Where, Slots, Scheme::needs.vectors, Scheme::needs.keeps_second> chain(chains);
  const Index first_step = advance.ledger->step;
  const bool fresh = first_step == advance.ledger->opening_step;
  const WalkCounts<Real> counts = walk(scheme, potential, chain, advance.rules, first_step, advance.steps, fresh);
  if constexpr (Scheme::needs.may_reject) {
    double* accepted = advance.accepted + chain.team.row;
    if (chain.team.leads()) *accepted = (fresh ? 0 : *accepted) + counts.accepted;
  }
  const auto sound_states = int(counts.sound_states);
  if (sound_states > advance.steps) {
    chain.store();
    return;
  }
  chain.store_diverged();
  if (chain.team.leads()) {
    atomicAdd(&advance.ledger->tally, 1ULL);
    atomicMin(&advance.ledger->first_diverged, static_cast<unsigned long long>(first_step + sound_states));
  }
}

template <class Real, Residence Where, int Slots, class Potential>
__global__ void __launch_bounds__(max_block_size<Where>)
    energy_kernel(Chains chains, double* energies, Potential potential) {
  TeamChain<Real, Where, Slots> chain(chains);
  const Real energy = energy_at(potential, position_of(chain));
  if (chain.team.leads()) energies[chain.team.row] = energy;
}

}  // namespace mixula::kernels
