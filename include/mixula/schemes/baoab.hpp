#pragma once

#include <mixula/schemes/gradient.hpp>

namespace mixula::schemes {

/// Underdamped Langevin with unit mass, split as kick, drift, friction, drift, kick. eta is its time step. Neighbouring
/// half kicks are merged, so a step takes one gradient and y is the velocity before the merged kick.
struct Baoab {
  static constexpr Needs needs{.vectors = 2, .keeps_second = true};

  double friction = 1;

  /// The velocity starts standard normal. Half a kick is taken back, so that the first is a half.
  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void begin(const Potential& potential, Chain& chain, Scalar eta, bool fresh) const {
    if (!fresh) return;
    const auto half_kick = gradient_at(potential, position_of(chain)).times(Real(eta / 2));
    chain.template sweep<Writes::second>([&](Real x, Real& v, Real z) MIXULA_INLINE_LAMBDA { v = z + half_kick(x); },
                                         Normals<Scalar>{1, Purpose::velocity});
  }

  template <class Potential, class Chain, class Scalar, class Real = typename Chain::Real>
  MIXULA_HD void operator()(const Potential& potential, Chain& chain, Scalar eta) const {
    const auto kick = gradient_at(potential, position_of(chain)).times(Real(eta));
    const Scalar loss = one_minus_exp(Scalar(friction) * eta);
    const auto move = [&](Real& x, Real& v, Real noise) MIXULA_INLINE_LAMBDA {
      const Real kicked = v - kick(x);
      v = displaced(kicked, noise, Real(loss) * kicked);
      x = fma(Real(eta / 2), kicked + v, x);
    };
    chain.template sweep<Writes::both>(move, Normals<Scalar>{loss * (2 - loss)});
  }

 private:
  /// 1 - exp(-t), which would cancel for small t.
  template <class Scalar>
  static MIXULA_HD Scalar one_minus_exp(Scalar t) {
    constexpr Scalar small = sizeof(Scalar) == sizeof(float) ? 0.1 : 1e-3;
    const Scalar tail = Scalar(1.0 / 6) - t * (Scalar(1.0 / 24) - t * Scalar(1.0 / 120));
    return t < small ? t * (1 - t * (Scalar(0.5) - t * tail)) : 1 - exp(-t);
  }
};

}  // namespace mixula::schemes
