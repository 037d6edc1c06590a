#pragma once

#include <mixula/potentials/evaluation.hpp>

namespace mixula::potentials {

/// U(x) = -log sum_k height_k exp(-(|x - centre_k| / scale_k)^a_k / a_k). The sum is kept relative to its largest term
/// so far, so it cannot underflow between the modes, and no value is stored for each component.
struct Mixture : Summed {
  /// The columns of `shapes`.
  enum Column { log2_height, inverse_scale2, half_power_less_one, log2_e_over_power };

  Table centres;
  Table shapes;
  int count;

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    using Scalar = typename Maths<Real>::Scalar;
    Real top(-Maths<Scalar>::largest);
    Real mass(0);
    at.set_gradient([](Real /*x*/, int /*j*/) MIXULA_INLINE_LAMBDA { return Real(0); });
    for (int k = 0; k < count; ++k) {
      const Scalar* centre = centres.row<Scalar>(k);
      const Scalar* shape = shapes.row<Scalar>(k);
      const Real t = Real(shape[inverse_scale2]) * at.sum([&](Real x, int j) MIXULA_INLINE_LAMBDA {
        const Real offset = x - Real(centre[j]);
        return offset * offset;
      });
      Real tilt(1);
      if (shape[half_power_less_one] != 0) {
        tilt = select(t > Real(Maths<Real>::smallest_normal),
                      exp2_flushing(Real(shape[half_power_less_one]) * log2_of_normal(t)), Real(0));
      }
      const Real level = Real(shape[log2_height]) - Real(shape[log2_e_over_power]) * t * tilt;
      const Real ratio = exp2_flushing(-abs(level - top));
      const auto leads = level > top;
      const Real kept = select(leads, ratio, Real(1));
      const Real weight = select(leads, Real(1), ratio);
      // A light tail's slope may overflow where its weight is zero.
      const Real pull = weight * min(tilt * Real(shape[inverse_scale2]), Real(Maths<Scalar>::largest));
      top = max(top, level);
      mass = fma(mass, kept, weight);
      at.update_gradient([&](Real x, int j, Real g)
                             MIXULA_INLINE_LAMBDA { return fma(pull, x - Real(centre[j]), kept * g); });
    }
    // Where every term has overflowed there is no mass, and the chain diverges on the NaN.
    const Real share = reciprocal(mass);
    at.update_gradient([&](Real /*x*/, int /*j*/, Real g) MIXULA_INLINE_LAMBDA { return share * g; });
    return Real(-ln2) * (top + log2(mass));
  }
};

}  // namespace mixula::potentials
