#pragma once

#include <mixula/potentials/evaluation.hpp>

namespace mixula::potentials {

/// A bent Gaussian: x_0 ~ N(0, sigma^2), and x_1 - bend (x_0^2 - sigma^2) and the other coordinates are N(0, 1). The
/// gradient is cubic in x_0.
struct Banana : Summed {
  double variance;  ///< sigma^2
  double bend;

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const Real first = at.coordinate(0);
    const Real across = at.coordinate(1) - Real(bend) * fma(first, first, Real(-variance));
    const Real along = first * fma(Real(-2 * bend), across, Real(1 / variance));
    at.set_gradient([&](Real x, int j) MIXULA_INLINE_LAMBDA { return j == 0 ? along : (j == 1 ? across : x); });
    const Real rest = at.energy_sum([](Real x, int j) MIXULA_INLINE_LAMBDA { return j < 2 ? Real(0) : x * x; });
    return Real(0.5) * (first * first * Real(1 / variance) + across * across + rest);
  }
};

}  // namespace mixula::potentials
