// The noise and one step of a chain, for kernels of your own. Threads need not call them together.
#pragma once

#include <mixula/kernels/chain.cuh>
#include <mixula/kernels/contract.cuh>
#include <mixula/schemes/builtin.hpp>

namespace mixula {

/// Selects random bits: those that an Ensemble or a Stepper with this seed gives to this chain at this step.
struct NoiseKey {
  Seed seed;
  Index chain;  ///< From 0, and below max_chains.
  Index step;   ///< From 0, and below max_steps.
};

/// The standard normals z of the Langevin move, for the coordinates 4 block to 4 block + 3, as at[0] to at[3].
template <class Real>
__device__ __forceinline__ kernels::Quad<Real> step_noise(const NoiseKey& key, int block) {
  return kernels::normals(key.seed, counter_of(Purpose::step, key.step, key.chain, Word(block)), Real(1));
}

/// Takes one step of a chain that this thread holds, and returns whether it was accepted, which only mala may deny.
/// It does not test for divergence.
template <class Real, int Dim, class Potential, class Scheme = schemes::Ula>
__device__ __forceinline__ bool take_step(Real (&x)[Dim], const Potential& potential, double step_size,
                                          const NoiseKey& key, const Scheme& scheme = {}) {
  static_assert(!Scheme::needs.keeps_second, "mixula: this scheme keeps velocities between steps; use a Stepper");
  if constexpr (kernels::checked_potential<Potential, Real, Scheme>()) {
    constexpr int slots = Dim <= 2 ? 2 : (Dim + block_coordinates - 1) / block_coordinates * block_coordinates;
    kernels::TeamChain<Real, kernels::Residence::warp, slots, 0> chain(
        kernels::LoneChain{{x, nullptr, nullptr, 1, key.chain, key.seed, Dim, 0}},
        {Scheme::needs, structure_of<Potential>()});
    const WalkCounts<Real> counts = walk(scheme, potential, chain, {step_size}, key.step, 1, true);
    chain.template store<Slot::position>();
    return !Scheme::needs.may_reject || counts.accepted > 0;
  } else {
    return false;
  }
}

}  // namespace mixula
