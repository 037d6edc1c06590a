// Elementary functions of any number type: float, double or a SIMD pack.
#pragma once

#include <mixula/maths/scalar.hpp>

namespace mixula {

/// The maths' `if`: a pack takes both sides and chooses lane by lane.
template <class Mask, class Real>
MIXULA_HD Real select(Mask mask, Real yes, Real no) {
  return Maths<Real>::select(mask, yes, no);
}

template <class Real>
MIXULA_HD Real fma(Real a, Real b, Real c) {
  return Maths<Real>::fma(a, b, c);
}

template <class Real>
MIXULA_HD Real copysign(Real size, Real sign) {
  return Maths<Real>::copysign(size, sign);
}

#define MIXULA_FORWARD(name)     \
  template <class Real>          \
  MIXULA_HD Real name(Real x) {  \
    return Maths<Real>::name(x); \
  }
MIXULA_FORWARD(abs)
MIXULA_FORWARD(round)
MIXULA_FORWARD(reciprocal)
MIXULA_FORWARD(sqrt)
MIXULA_FORWARD(exp2)
MIXULA_FORWARD(exp2_flushing)
MIXULA_FORWARD(log2)
MIXULA_FORWARD(log2_of_normal)
#undef MIXULA_FORWARD

/// The smaller of the two, and `a` when either is NaN.
template <class Real>
MIXULA_HD Real min(Real a, Real b) {
  return select(b < a, b, a);
}

/// The larger of the two, and `a` when either is NaN.
template <class Real>
MIXULA_HD Real max(Real a, Real b) {
  return select(b > a, b, a);
}

template <class Real>
MIXULA_HD Real exp(Real x) {
  return mixula::exp2(x * Real(1 / ln2));
}

template <class Real>
MIXULA_HD Real log(Real x) {
  return mixula::log2(x) * Real(ln2);
}

/// log(1 + x), with the rounding of the sum put back.
template <class Real>
MIXULA_HD Real log1p(Real x) {
  const Real series = x * fma(x, fma(x, fma(x, Real(-0.25), Real(1.0 / 3)), Real(-0.5)), Real(1));
  const Real sum = Real(1) + x;
  const Real lost = select(mixula::abs(x) < Real(0.5), (x - (sum - Real(1))) * reciprocal(sum), Real(0));
  // The device's approximate logarithm has an absolute error, which near zero only the series escapes.
  constexpr double near_zero = sizeof(typename Maths<Real>::Scalar) == sizeof(float) ? 0x1p-5 : 0x1p-20;
  return select(mixula::abs(x) < Real(near_zero), series, mixula::log(sum) + lost);
}

/// x^y with libm's answers for zero and negative bases. Where x > 0 is known, exp2(y * log2(x)) is cheaper.
template <class Real>
MIXULA_HD Real pow(Real x, Real y) {
  const Real half = y * Real(0.5);
  const Real exponent = select(mixula::abs(x) == Real(1), Real(0), y * mixula::log2(mixula::abs(x)));
  const Real size = mixula::exp2(exponent);
  const Real of_whole_power = select(mixula::round(half) == half, size, mixula::copysign(size, x));
  const Real of_negative_base = select(x < Real(-Maths<typename Maths<Real>::Scalar>::largest), size, mixula::sqrt(x));
  const Real of_fractional_power = select(x < Real(0), of_negative_base, size);
  return select(y == Real(0), Real(1), select(mixula::round(y) == y, of_whole_power, of_fractional_power));
}

/// Sine and cosine, to within the rounding of x itself.
template <class Real>
MIXULA_HD SinCos<Real> sincos(Real x) {
  const Real turns = x * Real(0.5 / pi);
  return Maths<Real>::sincos_of_reduced((turns - mixula::round(turns)) * Real(2 * pi));
}

}  // namespace mixula
