#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

template <class Real>
struct NormalPair {
  Real first;
  Real second;
};

/// Two independent N(0, variance) values from two random words, each read as a signed integer.
/// The radius has 31 bits, so no value lies beyond 6.66 standard deviations.
template <class Real>
MIXULA_HD NormalPair<Real> box_muller(Real radius_word, Real angle_word, Real variance) {
  const Real uniform = abs(fma(radius_word, Real(0x1p-31), Real(0x1p-32)));
  // An approximate logarithm can be slightly positive just below 1, hence the absolute value.
  const Real radius = sqrt(abs(variance * Real(2 * ln2) * log2_of_normal(uniform)));
  const SinCos<Real> direction = Maths<Real>::sincos_of_reduced(angle_word * Real(pi * 0x1p-31));
  return {radius * direction.sin, radius * direction.cos};
}

}  // namespace mixula
