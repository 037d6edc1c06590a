#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// ULA with the noise (z_k + z_(k+1)) / 2. Its stationary law is right to second order in eta, and exact on a Gaussian.
struct LeimkuhlerMatthews {
  static constexpr Needs needs{.vectors = 2};

  /// y carries z_k from one step to the next, and is drawn again at the start of a walk.
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void begin(const Potential& /*potential*/, Chain& chain, Scalar /*eta*/, bool /*fresh*/) const {
    chain.template sweep<Writes::second>([](Real /*x*/, Real& y, Real z) MIXULA_INLINE_LAMBDA { y = z; },
                                         Normals<Scalar>{1});
  }

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto drift = gradient_at(potential, position_of(chain)).times(Real(eta));
    const Real scale(sqrt(eta / 2));
    const auto move = [&](Real& x, Real& z, Real next) MIXULA_INLINE_LAMBDA {
      x = displaced(x, scale * (z + next), drift(x));
      z = next;
    };
    chain.template sweep<Writes::both>(move, Normals<Scalar>{.variance = 1, .steps_ahead = 1});
  }
};

}  // namespace mixula::schemes
