#pragma once

#include <mixula/potentials/structure.hpp>
#include <mixula/schemes/chain.hpp>

namespace mixula::schemes {

/// ULA's move as a proposal, with the Metropolis test that leaves the target exactly invariant.
struct Mala {
  static constexpr Needs needs{.vectors = 2, .may_reject = true};

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD Real operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto here = position_of(chain);
    const auto drift_here = gradient_at(potential, here).times(Real(eta));
    const auto there = set_second(
        chain, [&](Real x, Real noise) MIXULA_INLINE_LAMBDA { return displaced(x, noise, drift_here(x)); },
        Normals<Scalar>{eta + eta});
    const auto drift_there = gradient_at(potential, there).times(Real(eta));

    // |forward noise|^2 - |backward noise|^2, factored so that the two large squares never meet.
    const auto asymmetry = [&](Real x, Real y, Real /*noise*/) MIXULA_INLINE_LAMBDA {
      const Real from_x = drift_here(x);
      const Real from_y = drift_there(y);
      return (from_x + from_y) * fma(Real(2), y - x, from_x - from_y);
    };
    const Real log_ratio = fma(chain.template sweep<Writes::nothing>(asymmetry, NoNoise{}), Real(reciprocal(4 * eta)),
                               energy_at(potential, here) - energy_at(potential, there));

    // A proposal that overflowed compares false, and is rejected.
    const auto accepted = -chain.exponential() < log_ratio;
    chain.template sweep<Writes::position>(
        [&](Real& x, Real y, Real /*noise*/) MIXULA_INLINE_LAMBDA { x = select(accepted, y, x); }, NoNoise{});
    return select(accepted, Real(1), Real(0));
  }
};

}  // namespace mixula::schemes
