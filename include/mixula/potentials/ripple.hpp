#pragma once

#include <mixula/potentials/structure.hpp>

namespace mixula::potentials {

/// U(x) = r^2/2 + A h^3 cos(w r) with h = max(0, 1 - r^2/R^2): not convex inside R, and Gaussian beyond it.
struct Ripple : Radial {
  double amplitude;
  double frequency;
  double inverse_radius2;

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    const Real h = envelope(r2);
    return Real(0.5) * r2 + Real(amplitude) * h * h * h * sincos(Real(frequency) * sqrt(r2)).cos;
  }

  template <class Real>
  MIXULA_HD Real slope(Real r2) const {
    const Real h = envelope(r2);
    const Real r = sqrt(r2);
    const SinCos<Real> wave = sincos(Real(frequency) * r);
    const Real bend = Real(frequency) * h * wave.sin * reciprocal(r) + Real(6 * inverse_radius2) * wave.cos;
    return Real(1) - Real(amplitude) * h * h * bend;
  }

 private:
  template <class Real>
  MIXULA_HD Real envelope(Real r2) const {
    return max(Real(1) - r2 * Real(inverse_radius2), Real(0));
  }
};

}  // namespace mixula::potentials
