// The loop over steps, shared by every back end.
//
// A back end supplies a Chain: one chain, or a pack of them, held wherever suits the hardware.
//   Real                      the number type
//   squared_norm()            |x|^2
//   sum(f)                    the sum of f(x_j) over coordinates
//   seek(k)                   selects the noise of step k
//   diffuse(variance, drift)  x_j = displaced(x_j, noise_j, drift(x_j)), with noise_j ~ N(0, variance)
#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

/// The increment is formed first: added to x one at a time, a small drift would be rounded away.
template <class Real>
MIXULA_HD Real displaced(Real x, Real noise, Real drift) {
  return x + (noise - drift);
}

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

/// Takes `steps` steps. Returns how many of the steps + 1 states visited came before the first that diverged.
template <class Scheme, class Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD Real walk(const Scheme& scheme, const Potential& potential, Chain& chain, const WalkRules& rules,
                    Index first_step, int steps) {
  using Scalar = typename Maths<Real>::Scalar;
  const Real limit(Scalar(min(rules.escape_radius * rules.escape_radius, double{Maths<Scalar>::largest})));
  Real alive = select(chain.squared_norm() <= limit, Real(1), Real(0));
  Real sound_states = alive;
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
  for (Index step = first_step; steps > 0; --steps, ++step) {
    chain.seek(step);
    scheme(potential, chain, rules.step_size_at<Scalar>(step));
    alive = select(chain.squared_norm() <= limit, alive, Real(0));
    sound_states = sound_states + alive;
  }
  return sound_states;
}

}  // namespace mixula
