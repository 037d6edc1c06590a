// A potential derives from the tag of its structure, which decides how gradients and energies of a chain are formed.
#pragma once

#include <mixula/maths/dual.hpp>

namespace mixula {

/// U depends on r = |x| alone. Supplies energy(r2), and may supply slope(r2) = U'(r) / r.
struct Radial {};

/// U is a sum over coordinates. Supplies energy(x) of one coordinate, and may supply derivative(x).
struct Separable {};

/// A few sums over coordinates give each entry of the gradient. Supplies evaluate(at), which is given an Evaluation,
/// sets the gradient through it, and returns U.
struct Summed {};

/// As Summed, with a term sum_i f(<row_i, x>) over rows that all chains share.
struct Linear : Summed {};

/// Anything else. Supplies energy(x), for a view with x[j] and x.size(). It may supply gradient(x, g), which calls
/// g.set(j, value) for every j; otherwise the gradient costs one evaluation of the energy a coordinate.
struct General {};

enum class Structure { radial, separable, summed, general };

template <class Potential>
concept RadialPotential = __is_base_of(Radial, Potential);

template <class Potential>
concept SeparablePotential = __is_base_of(Separable, Potential);

template <class Potential>
concept GeneralPotential = __is_base_of(General, Potential);

/// Its gradient is stored whole before a scheme reads it.
template <class Potential>
concept CoupledPotential = __is_base_of(Summed, Potential) || GeneralPotential<Potential>;

template <class Potential>
MIXULA_HD constexpr Structure structure_of() {
  static_assert(RadialPotential<Potential> || SeparablePotential<Potential> || CoupledPotential<Potential>,
                "a potential derives from mixula::Radial, Separable, Summed, Linear or General");
  if (RadialPotential<Potential>) return Structure::radial;
  if (SeparablePotential<Potential>) return Structure::separable;
  return GeneralPotential<Potential> ? Structure::general : Structure::summed;
}

/// The gradient is zero at the origin, whatever the slope is there.
template <RadialPotential Potential, class Real>
MIXULA_HD Real slope_of(const Potential& potential, Real r2) {
  const auto is_away = r2 > Real(Maths<Real>::smallest_normal);
  if constexpr (requires { potential.slope(r2); }) {
    return select(is_away, potential.slope(r2), Real(0));
  } else {
    return select(is_away, potential.energy(Dual<Real>(r2, Real(2))).rate, Real(0));
  }
}

template <SeparablePotential Potential, class Real>
MIXULA_HD Real derivative_of(const Potential& potential, Real x) {
  if constexpr (requires { potential.derivative(x); }) {
    return potential.derivative(x);
  } else {
    return potential.energy(Dual<Real>(x, Real(1))).rate;
  }
}

}  // namespace mixula
