// The loop over steps, shared by every back end.
#pragma once

#include <mixula/schemes/chain.hpp>

namespace mixula {

/// What a walk needs besides the potential, the scheme and the state.
struct WalkRules {
  double step_size = 0;
  double step_decay = 0;
  double escape_radius = 1e15;

  /// eta_k = step_size (k + 1)^-step_decay, the size of the step that leaves state k.
  template <class Scalar>
  [[nodiscard]] MIXULA_HD Scalar step_size_at(Index step) const {
    if (Scalar(step_decay) == 0) return Scalar(step_size);
    return Scalar(step_size) * exp2(Scalar(-step_decay) * log2(Scalar(step + 1)));
  }
};

/// walk() counts in the chain's own number type, where float is exact only so far.
inline constexpr int max_steps_per_walk = 1 << 20;

template <class Real>
struct WalkCounts {
  Real sound_states;  ///< How many of the steps + 1 states visited came before the first that diverged.
  Real accepted;      ///< Zero for a scheme that never rejects.
};

/// Takes `steps` steps. `fresh` says that no step has yet been taken from these states.
template <class Scheme, class Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD WalkCounts<Real> walk(const Scheme& scheme, const Potential& potential, Chain& chain, const WalkRules& rules,
                                Index first_step, int steps, bool fresh) {
  using Scalar = typename Maths<Real>::Scalar;
  const Real limit(Scalar(min(rules.escape_radius * rules.escape_radius, double{Maths<Scalar>::largest})));
  Real alive = select(chain.squared_norm() <= limit, Real(1), Real(0));
  // A scheme that may reject keeps a coupled potential's values from step to step. It gets the first of them from a
  // step of size zero, and so from the same machine code as the rest. A second copy could round differently, and the
  // bits would then depend on where a walk ends.
  constexpr int priming = Scheme::needs.may_reject && CoupledPotential<Potential> ? 1 : 0;
  Real sound_states = priming == 1 ? Real(0) : alive;
  Real accepted(0);
  if constexpr (requires { scheme.begin(potential, chain, Scalar(), fresh); }) {
    chain.seek(first_step);
    scheme.begin(potential, chain, rules.step_size_at<Scalar>(first_step), fresh);
  }
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
  for (Index step = first_step - priming; steps + priming > 0; --steps, ++step) {
    chain.seek(step);
    const Scalar eta = priming == 1 && step < first_step ? Scalar(0) : rules.step_size_at<Scalar>(step);
    if constexpr (Scheme::needs.may_reject) {
      accepted = accepted + scheme(potential, chain, eta);
    } else {
      scheme(potential, chain, eta);
    }
    alive = select(chain.squared_norm() <= limit, alive, Real(0));
    sound_states = sound_states + alive;
  }
  return {sound_states, accepted};
}

}  // namespace mixula
