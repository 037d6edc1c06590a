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

/// Limits a drift to a size whose square can still be summed. Taming makes no difference between such sizes.
template <class Real>
MIXULA_HD Real capped(Real drift) {
  constexpr double cap = sizeof(typename Maths<Real>::Scalar) == sizeof(float) ? 1e15 : 1e150;
  return min(max(drift, Real(-cap)), Real(cap));
}

/// A multiple of grad U at one point, evaluated coordinate by coordinate.
template <class Real>
struct RadialGradient {
  Real slope;

  MIXULA_HD Real operator()(Real x) const { return slope * x; }
  [[nodiscard]] MIXULA_HD RadialGradient times(Real factor) const { return {slope * factor}; }

  [[nodiscard]] MIXULA_HD RadialGradient without_overflow() const { return {capped(slope)}; }

  /// This over 1 + its norm.
  template <class Point>
  MIXULA_HD RadialGradient tamed(const Point& point) const {
    const Real bounded = capped(slope);
    return {bounded * reciprocal(Real(1) + abs(bounded) * sqrt(point.squared_norm()))};
  }
};

template <class Real, class Potential>
struct SeparableGradient {
  const Potential& potential;
  Real scale;

  MIXULA_HD Real operator()(Real x) const { return scale * potential.derivative(x); }
  [[nodiscard]] MIXULA_HD SeparableGradient times(Real factor) const { return {potential, scale * factor}; }

  [[nodiscard]] MIXULA_HD auto without_overflow() const {
    return [*this](Real x) { return capped((*this)(x)); };
  }

  template <class Point>
  MIXULA_HD auto tamed(const Point& point) const {
    const auto bounded = without_overflow();
    const Real norm = sqrt(point.sum([&bounded](Real x) {
      const Real entry = bounded(x);
      return entry * entry;
    }));
    return [bounded, factor = reciprocal(Real(1) + norm)](Real x) { return factor * bounded(x); };
  }
};

/// The gradient is zero at the origin, whatever the slope is there.
template <RadialPotential Potential, class Point, class Real = typename Point::Real>
MIXULA_HD RadialGradient<Real> gradient_at(const Potential& potential, const Point& point) {
  const Real r2 = point.squared_norm();
  return {select(r2 > Real(Maths<Real>::smallest_normal), potential.slope(r2), Real(0))};
}

template <SeparablePotential Potential, class Point, class Real = typename Point::Real>
MIXULA_HD SeparableGradient<Real, Potential> gradient_at(const Potential& potential, const Point& /*point*/) {
  return {potential, Real(1)};
}

template <RadialPotential Potential, class Point, class Real = typename Point::Real>
MIXULA_HD Real energy_at(const Potential& potential, const Point& point) {
  return potential.energy(point.squared_norm());
}

template <SeparablePotential Potential, class Point, class Real = typename Point::Real>
MIXULA_HD Real energy_at(const Potential& potential, const Point& point) {
  return point.sum([&potential](Real x) { return potential.energy(x); });
}

}  // namespace mixula
