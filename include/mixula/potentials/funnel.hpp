#pragma once

#include <mixula/potentials/evaluation.hpp>

namespace mixula::potentials {

/// Neal's funnel: x_0 ~ N(0, sigma^2), and given it each other coordinate is N(0, exp(x_0)). The curvature exp(-x_0)
/// has no bound, so no step is stable all the way down the neck.
struct Funnel : Summed {
  double precision;  ///< 1 / sigma^2

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const Real v = at.coordinate(0);
    const Real tightness = exp(-v);
    const Real spread =
        Real(0.5) * tightness * at.sum([](Real x, int j) MIXULA_INLINE_LAMBDA { return j == 0 ? Real(0) : x * x; });
    const Real half_others = Real(0.5) * Real(at.dim() - 1);
    const Real along = fma(Real(precision), v, half_others - spread);
    at.set_gradient([&](Real x, int j) MIXULA_INLINE_LAMBDA { return j == 0 ? along : tightness * x; });
    return fma(v, fma(Real(precision / 2), v, half_others), spread);
  }
};

}  // namespace mixula::potentials
