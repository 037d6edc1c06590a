#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::potentials {

/// U(x) = (nu + d)/2 log(1 + r^2 / (nu scale^2)). Moments of order nu and above are infinite.
struct StudentT : Radial {
  double half_power;  ///< (nu + d) / 2
  double width2;      ///< nu scale^2

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    return Real(half_power) * log1p(r2 * Real(1 / width2));
  }

  template <class Real>
  MIXULA_HD Real slope(Real r2) const {
    return Real(2 * half_power) * reciprocal(r2 + Real(width2));
  }
};

}  // namespace mixula::potentials
