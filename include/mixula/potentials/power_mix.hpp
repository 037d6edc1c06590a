#pragma once

#include <mixula/potentials/structure.hpp>
#include <mixula/potentials/terms.hpp>

namespace mixula::potentials {

struct PowerTerm {
  double weight;
  double exponent;
};

/// U(x) = sum_i weight_i r^exponent_i. Below 2 an exponent makes the gradient only Holder continuous; above 2 it
/// makes it super-linear, and plain ULA escapes from far enough out.
template <int Capacity = max_terms>
struct PowerMix : Radial {
  Terms<PowerTerm, Capacity> terms;

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    const Real log_r2 = log2(r2);
    return terms.sum([&](const PowerTerm& t) MIXULA_INLINE_LAMBDA {
      return Real(t.weight) * exp2_flushing(Real(t.exponent / 2) * log_r2);
    });
  }

  template <class Real>
  MIXULA_HD Real slope(Real r2) const {
    const Real log_r2 = log2_of_normal(r2);
    return terms.sum([&](const PowerTerm& t) MIXULA_INLINE_LAMBDA {
      return Real(t.weight * t.exponent) * exp2_flushing(Real(t.exponent / 2 - 1) * log_r2);
    });
  }
};

}  // namespace mixula::potentials
