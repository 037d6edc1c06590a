#pragma once

#include <mixula/potentials/structure.hpp>
#include <mixula/potentials/terms.hpp>

namespace mixula::potentials {

struct LinearTailTerm {
  double power;          ///< e = 1 + a
  double inverse_power;  ///< 1 / e
};

/// U(x) = sum_i (1 + r^e_i)^(1 / e_i). Written in r^-e where r is large, since r^e overflows long before U does.
template <int Capacity = max_terms>
struct LinearTails : Radial {
  Terms<LinearTailTerm, Capacity> terms;

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    const Real log_r = Real(0.5) * log2(r2);
    return max(sqrt(r2), Real(1)) * terms.sum([&](const LinearTailTerm& t) MIXULA_INLINE_LAMBDA {
      return exp2_flushing(Real(t.inverse_power) * log2(Real(1) + exp2_flushing(Real(-t.power) * abs(log_r))));
    });
  }

  /// Each term has U'(r) = (1 + r^-e)^(1/e - 1).
  template <class Real>
  MIXULA_HD Real slope(Real r2) const {
    const Real log_r2 = log2_of_normal(r2);
    return reciprocal(sqrt(r2)) * terms.sum([&](const LinearTailTerm& t) MIXULA_INLINE_LAMBDA {
      return exp2_flushing(Real(t.inverse_power - 1) * log2(Real(1) + exp2_flushing(Real(-t.power / 2) * log_r2)));
    });
  }
};

}  // namespace mixula::potentials
