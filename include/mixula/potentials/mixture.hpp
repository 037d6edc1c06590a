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
    constexpr int together = 4;
    Sum<Real> sum{Real(-Maths<typename Maths<Real>::Scalar>::largest), Real(0)};
    at.set_gradient([](Real /*x*/, int /*j*/) MIXULA_INLINE_LAMBDA { return Real(0); });
    int k = 0;
    for (; k + together <= count; k += together) add<together>(at, k, sum);
    for (; k < count; ++k) add<1>(at, k, sum);
    // Where every term has overflowed there is no mass, and the chain diverges on the NaN.
    const Real share = reciprocal(sum.mass);
    at.update_gradient([&](Real /*x*/, int /*j*/, Real g) MIXULA_INLINE_LAMBDA { return share * g; });
    return Real(-ln2) * (sum.top + log2(sum.mass));
  }

 private:
  /// 2^top times mass. The gradient so far is on the same scale.
  template <class Real>
  struct Sum {
    Real top;
    Real mass;
  };

  /// Several components share one pass over the gradient.
  template <int Count, class At, class Real>
  MIXULA_HD void add(const At& at, int first, Sum<Real>& sum) const {
    using Scalar = typename Maths<Real>::Scalar;
    Real levels[Count];
    Real pulls[Count];
    Real top = sum.top;
    MIXULA_UNROLL_ON_DEVICE
    for (int i = 0; i < Count; ++i) {
      const Scalar* centre = centres.row<Scalar>(first + i);
      const Scalar* shape = shapes.row<Scalar>(first + i);
      const Real t = Real(shape[inverse_scale2]) * at.sum([&](Real x, int j) MIXULA_INLINE_LAMBDA {
        const Real offset = x - Real(centre[j]);
        return offset * offset;
      });
      Real tilt(1);
      if (shape[half_power_less_one] != 0) {
        tilt = select(t > Real(Maths<Real>::smallest_normal),
                      exp2_flushing(Real(shape[half_power_less_one]) * log2_of_normal(t)), Real(0));
      }
      levels[i] = Real(shape[log2_height]) - Real(shape[log2_e_over_power]) * t * tilt;
      // A light tail's slope may overflow where its weight is zero.
      pulls[i] = min(tilt * Real(shape[inverse_scale2]), Real(Maths<Scalar>::largest));
      top = max(top, levels[i]);
    }
    const Real kept = exp2_flushing(sum.top - top);
    sum = {top, sum.mass * kept};
    MIXULA_UNROLL_ON_DEVICE
    for (int i = 0; i < Count; ++i) {
      const Real weight = exp2_flushing(levels[i] - top);
      sum.mass = sum.mass + weight;
      pulls[i] = weight * pulls[i];
    }
    const Table places = centres;
    at.update_gradient([&](Real x, int j, Real g) MIXULA_INLINE_LAMBDA {
      g = kept * g;
      MIXULA_UNROLL
      for (int i = 0; i < Count; ++i) g = fma(pulls[i], x - places.at<Real>(first + i, j), g);
      return g;
    });
  }
};

}  // namespace mixula::potentials
