#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::potentials {

/// U(x) = r^2 / (2 sigma^2).
struct Gaussian : Radial {
  double precision;  ///< 1 / sigma^2

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    return Real(0.5 * precision) * r2;
  }

  template <class Real>
  MIXULA_HD Real slope(Real /*r2*/) const {
    return Real(precision);
  }
};

/// U(x) = sum_j (x_j - mean)^2 / (2 sigma^2).
struct ShiftedGaussian : Separable {
  double precision;
  double mean;

  template <class Real>
  MIXULA_HD Real energy(Real x) const {
    return Real(0.5) * (x - Real(mean)) * derivative(x);
  }

  template <class Real>
  MIXULA_HD Real derivative(Real x) const {
    return Real(precision) * (x - Real(mean));
  }
};

}  // namespace mixula::potentials
