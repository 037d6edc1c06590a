#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::potentials {

/// U(x) = r^4/4 - r^2/2: a ring of minima at r = 1, and a cubic gradient that plain ULA overshoots from far out.
struct DoubleWell : Radial {
  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    return r2 * (Real(0.25) * r2 - Real(0.5));
  }

  template <class Real>
  MIXULA_HD Real slope(Real r2) const {
    return r2 - Real(1);
  }
};

}  // namespace mixula::potentials
