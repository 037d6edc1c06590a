// The further functions that a typed formula can call, for any number type. None overflows before its value does.
#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

/// -1, 0 or 1, and NaN for NaN.
template <class Real>
MIXULA_HD Real sign(Real x) {
  return select(mixula::abs(x) > Real(0), mixula::copysign(Real(1), x), x);
}

/// `value`, or zero where `size` is too small to take a negative power of. Defines a derivative at a kink.
template <class Real>
MIXULA_HD Real unless_tiny(Real size, Real value) {
  return select(size <= Real(Maths<Real>::smallest_normal), Real(0), value);
}

/// x - peak, exactly zero at the peak even where the compiler fuses the product that made x into the subtraction.
template <class Real>
MIXULA_HD Real gap(Real x, Real peak) {
  return select(x == peak, Real(0), x - peak);
}

namespace detail {

/// 1 + x/First (1 + x/(First + 1) (... (1 + x/Last))), the tail of the exponential series.
template <int First, int Last, class Real>
MIXULA_HD Real exponential_tail(Real x) {
  if constexpr (First > Last) {
    return Real(1);
  } else {
    return mixula::fma(x * Real(1.0 / First), exponential_tail<First + 1, Last>(x), Real(1));
  }
}

/// 1/First - square (1/(First + 2) - square (... 1/Last)), the tail of the arctangent series.
template <int First, int Last, class Real>
MIXULA_HD Real arctangent_tail(Real square) {
  if constexpr (First == Last) {
    return Real(1.0 / Last);
  } else {
    return mixula::fma(-square, arctangent_tail<First + 2, Last>(square), Real(1.0 / First));
  }
}

template <class Real>
inline constexpr bool is_single = sizeof(typename Maths<Real>::Scalar) == sizeof(float);

}  // namespace detail

template <class Real>
MIXULA_HD Real expm1(Real x) {
  constexpr int degree = detail::is_single<Real> ? 8 : 14;
  return select(mixula::abs(x) < Real(0.5), x * detail::exponential_tail<2, degree>(x), mixula::exp(x) - Real(1));
}

template <class Real>
MIXULA_HD Real sin(Real x) {
  return mixula::sincos(x).sin;
}

template <class Real>
MIXULA_HD Real cos(Real x) {
  return mixula::sincos(x).cos;
}

template <class Real>
MIXULA_HD Real tan(Real x) {
  const SinCos<Real> both = mixula::sincos(x);
  return both.sin * mixula::reciprocal(both.cos);
}

template <class Real>
MIXULA_HD Real atan(Real x) {
  // atan t = pi/4 + atan((t - 1)/(t + 1)) = pi/2 + atan(-1/t) brings the argument within tan(pi/8) of zero.
  const Real t = mixula::abs(x);
  const auto low = t < Real(0.41421356237309503);
  const auto high = t > Real(2.414213562373095);
  const Real above = select(low, t, select(high, Real(-1), t - Real(1)));
  const Real below = select(low, Real(1), select(high, t, t + Real(1)));
  const Real offset = select(low, Real(0), select(high, Real(pi / 2), Real(pi / 4)));
  const Real reduced = above * mixula::reciprocal(below);
  constexpr int degree = detail::is_single<Real> ? 15 : 39;
  return mixula::copysign(mixula::fma(reduced, detail::arctangent_tail<1, degree>(reduced * reduced), offset), x);
}

template <class Real>
MIXULA_HD Real cosh(Real x) {
  const Real half = mixula::exp2(mixula::fma(mixula::abs(x), Real(1 / ln2), Real(-1)));
  return mixula::fma(Real(0.25), mixula::reciprocal(half), half);
}

template <class Real>
MIXULA_HD Real tanh(Real x) {
  const Real fall = mixula::expm1(Real(-2) * mixula::abs(x));
  return mixula::copysign(fall * mixula::reciprocal(Real(2) + fall), x);
}

template <class Real>
MIXULA_HD Real sinh(Real x) {
  return mixula::tanh(x) * mixula::cosh(x);
}

/// log(1 + exp(x)).
template <class Real>
MIXULA_HD Real softplus(Real x) {
  return mixula::max(x, Real(0)) + mixula::log1p(mixula::exp(-mixula::abs(x)));
}

/// 1 / (1 + exp(-x)).
template <class Real>
MIXULA_HD Real sigmoid(Real x) {
  const Real small = mixula::exp(-mixula::abs(x));
  return select(x < Real(0), small, Real(1)) * mixula::reciprocal(Real(1) + small);
}

/// log(cosh(x)), to within the rounding of |x|.
template <class Real>
MIXULA_HD Real log_cosh(Real x) {
  return mixula::abs(x) + mixula::log1p(Real(0.5) * mixula::expm1(Real(-2) * mixula::abs(x)));
}

}  // namespace mixula
