#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// ULA's move as a proposal, with the Metropolis test that leaves the target exactly invariant.
struct Mala {
  static constexpr Needs needs{.vectors = 2, .may_reject = true};

  /// A coupled potential is costly, so its energy and gradient at the chain are kept from step to step. A step of size
  /// zero only finds them.
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD Real operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto unless_priming = [&](Real usual, Real priming) MIXULA_INLINE_LAMBDA {
      if constexpr (CoupledPotential<Potential>) return select(Real(eta) > Real(0), usual, priming);
      return usual;
    };
    const auto here = standing(potential, chain);
    const auto drift_here = here.gradient.times(Real(eta));
    const auto proposal = set_second(
        chain,
        [&](Real x, Real noise) MIXULA_INLINE_LAMBDA { return unless_priming(displaced(x, noise, drift_here(x)), x); },
        Normals<Scalar>{eta + eta});
    const auto there = survey_at<Slot::proposed_gradient>(potential, proposal);
    const auto drift_there = there.gradient.times(Real(eta));

    // |forward noise|^2 - |backward noise|^2, factored so that the two large squares never meet.
    const auto asymmetry = [&](Real x, Real y, Real /*noise*/) MIXULA_INLINE_LAMBDA {
      const Real from_x = drift_here(x);
      const Real from_y = drift_there(y);
      return (from_x + from_y) * fma(Real(2), y - x, from_x - from_y);
    };
    const Real log_ratio = fma(chain.template sweep<Writes::nothing>(asymmetry, NoNoise{}), Real(reciprocal(4 * eta)),
                               here.energy - there.energy);

    // A proposal that overflowed compares false, and is rejected.
    const auto accepted = -chain.exponential() < unless_priming(log_ratio, Real(1));
    chain.template sweep<Writes::position>(
        [&](Real& x, Real y, Real /*noise*/) MIXULA_INLINE_LAMBDA { x = select(accepted, y, x); }, NoNoise{});
    if constexpr (CoupledPotential<Potential>) {
      chain.kept_energy = select(accepted, there.energy, here.energy);
      chain.space.set(chain.template vector<Slot::gradient>(), chain.template vector<Slot::proposed_gradient>(),
                      [&](Real next, int /*j*/, Real kept)
                          MIXULA_INLINE_LAMBDA { return select(accepted, next, kept); });
    }
    return unless_priming(select(accepted, Real(1), Real(0)), Real(0));
  }

 private:
  template <class Potential, class Chain>
  static MIXULA_HD auto standing(const Potential& potential, Chain& chain) {
    if constexpr (CoupledPotential<Potential>) {
      return survey_of(chain.kept_energy, stored_gradient<Slot::gradient>(chain));
    } else {
      return survey_at<Slot::gradient>(potential, position_of(chain));
    }
  }
};

}  // namespace mixula::schemes
