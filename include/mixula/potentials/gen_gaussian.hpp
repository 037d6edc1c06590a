#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::potentials {

/// U(x) = sum_j |x_j|^p / p. At the kink x_j = 0 the derivative is taken to be zero.
struct GenGaussian : Separable {
  double p;

  template <class Real>
  MIXULA_HD Real energy(Real x) const {
    return Real(1 / p) * exp2_flushing(Real(p) * log2(abs(x)));
  }

  template <class Real>
  MIXULA_HD Real derivative(Real x) const {
    const Real size = exp2_flushing(Real(p - 1) * log2_of_normal(abs(x)));
    return select(abs(x) > Real(Maths<Real>::smallest_normal), copysign(size, x), Real(0));
  }
};

/// The same for p = 1.5, where a square root serves for a logarithm and an exponential.
struct ThreeHalves : Separable {
  template <class Real>
  MIXULA_HD Real energy(Real x) const {
    return Real(2.0 / 3) * x * derivative(x);
  }

  template <class Real>
  MIXULA_HD Real derivative(Real x) const {
    return copysign(sqrt(abs(x)), x);
  }
};

}  // namespace mixula::potentials
