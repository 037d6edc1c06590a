#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

template <class Real>
struct NormalPair {
  Real first;
  Real second;
};

/// Uniform on (0, 1], from a random word read as a signed integer.
template <class Real>
MIXULA_HD Real uniform_of(Real word) {
  return abs(fma(word, Real(0x1p-31), Real(0x1p-32)));
}

template <class Real>
MIXULA_HD Real exponential_of(Real word) {
  return abs(Real(ln2) * log2_of_normal(uniform_of(word)));
}

/// Two independent N(0, variance) values from two random words, each read as a signed integer.
/// The radius has 31 bits, so no value lies beyond 6.66 standard deviations.
template <class Real>
MIXULA_HD NormalPair<Real> box_muller(Real radius_word, Real angle_word, Real variance) {
  const Real uniform = uniform_of(radius_word);
  // An approximate logarithm can be slightly positive just below 1, hence the absolute value.
  const Real radius = sqrt(abs(variance * Real(2 * ln2) * log2_of_normal(uniform)));
  const SinCos<Real> direction = Maths<Real>::sincos_of_reduced(angle_word * Real(pi * 0x1p-31));
  return {radius * direction.sin, radius * direction.cos};
}

}  // namespace mixula
