// A potential derives from the tag of its structure, which decides how gradients and energies of a chain are formed.
#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

/// U depends on r = |x| alone. Supplies energy(r2), and slope(r2) = U'(r) / r, so that grad U = slope * x.
struct Radial {};

/// U is a sum over coordinates. Supplies energy(x) and derivative(x) of one coordinate.
struct Separable {};

template <class Potential>
concept RadialPotential = __is_base_of(Radial, Potential);

template <class Potential>
concept SeparablePotential = __is_base_of(Separable, Potential);

/// A multiple of grad U at one chain's state, evaluated coordinate by coordinate.
template <class Real>
struct RadialGradient {
  Real slope;

  MIXULA_HD Real operator()(Real x) const { return slope * x; }
  [[nodiscard]] MIXULA_HD RadialGradient times(Real factor) const { return {slope * factor}; }

  template <class Chain>
  MIXULA_HD Real norm(Chain& chain) const {
    return abs(slope) * sqrt(chain.squared_norm());
  }
};

template <class Real, class Potential>
struct SeparableGradient {
  const Potential& potential;
  Real scale;

  MIXULA_HD Real operator()(Real x) const { return scale * potential.derivative(x); }
  [[nodiscard]] MIXULA_HD SeparableGradient times(Real factor) const { return {potential, scale * factor}; }

  template <class Chain>
  MIXULA_HD Real norm(Chain& chain) const {
    return sqrt(chain.sum([this](Real x) {
      const Real entry = (*this)(x);
      return entry * entry;
    }));
  }
};

/// The gradient is zero at the origin, whatever the slope is there.
template <RadialPotential Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD RadialGradient<Real> gradient_at(const Potential& potential, Chain& chain) {
  const Real r2 = chain.squared_norm();
  return {select(r2 > Real(Maths<Real>::smallest_normal), potential.slope(r2), Real(0))};
}

template <SeparablePotential Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD SeparableGradient<Real, Potential> gradient_at(const Potential& potential, Chain& /*chain*/) {
  return {potential, Real(1)};
}

template <RadialPotential Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD Real energy_at(const Potential& potential, Chain& chain) {
  return potential.energy(chain.squared_norm());
}

template <SeparablePotential Potential, class Chain, class Real = typename Chain::Real>
MIXULA_HD Real energy_at(const Potential& potential, Chain& chain) {
  return chain.sum([&potential](Real x) { return potential.energy(x); });
}

}  // namespace mixula
