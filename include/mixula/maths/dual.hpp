// A number that carries its derivative, by which a potential that supplies only its energy gets a gradient.
#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

template <class Real>
struct Dual {
  Real value;
  Real rate;

  Dual() = default;
  MIXULA_HD Dual(Real at, Real changing_by) : value(at), rate(changing_by) {}
  template <class Constant>
  MIXULA_HD explicit Dual(Constant constant) : value(Real(constant)), rate(Real(0)) {}

  /// rate times factor. What does not change passes no change on, even through the infinite slope at a kink.
  [[nodiscard]] MIXULA_HD Real through(Real factor) const { return select(rate == Real(0), rate, rate * factor); }

  friend MIXULA_HD Dual operator-(const Dual& a) { return {-a.value, -a.rate}; }
  friend MIXULA_HD Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.rate + b.rate}; }
  friend MIXULA_HD Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.rate - b.rate}; }
  friend MIXULA_HD Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, a.through(b.value) + b.through(a.value)};
  }
  friend MIXULA_HD Dual operator/(const Dual& a, const Dual& b) {
    const Real inverse = reciprocal(b.value);
    return {a.value / b.value, a.through(inverse) - b.through(a.value * inverse * inverse)};
  }

#define MIXULA_COMPARISON(symbol) \
  friend MIXULA_HD auto operator symbol(const Dual& a, const Dual& b) { return a.value symbol b.value; }
  MIXULA_COMPARISON(==)
  MIXULA_COMPARISON(<)
  MIXULA_COMPARISON(<=)
  MIXULA_COMPARISON(>)
  MIXULA_COMPARISON(>=)
#undef MIXULA_COMPARISON
};

template <class Real>
struct Maths<Dual<Real>> {
  using Number = Dual<Real>;
  using Scalar = typename Maths<Real>::Scalar;
  static constexpr Scalar smallest_normal = Maths<Real>::smallest_normal;

  template <class Mask>
  static MIXULA_HD Number select(const Mask& mask, const Number& yes, const Number& no) {
    return {mixula::select(mask, yes.value, no.value), mixula::select(mask, yes.rate, no.rate)};
  }
  static MIXULA_HD Number fma(const Number& a, const Number& b, const Number& c) { return a * b + c; }
  static MIXULA_HD Number abs(const Number& x) { return copysign(x, Number(1)); }
  static MIXULA_HD Number copysign(const Number& size, const Number& sign) {
    const Real flip = mixula::copysign(Real(1), size.value) * mixula::copysign(Real(1), sign.value);
    return {flip * size.value, mixula::select(size.value == Real(0), Real(0), flip * size.rate)};
  }
  static MIXULA_HD Number round(const Number& x) { return {mixula::round(x.value), Real(0)}; }
  static MIXULA_HD Number reciprocal(const Number& x) {
    const Real inverse = mixula::reciprocal(x.value);
    return {inverse, x.through(-inverse * inverse)};
  }
  static MIXULA_HD Number sqrt(const Number& x) {
    const Real root = mixula::sqrt(x.value);
    return {root, x.through(mixula::reciprocal(root + root))};
  }
  static MIXULA_HD Number exp2(const Number& x) {
    const Real power = mixula::exp2(x.value);
    return {power, x.through(Real(ln2) * power)};
  }
  static MIXULA_HD Number log2(const Number& x) {
    return {mixula::log2(x.value), x.through(mixula::reciprocal(Real(ln2) * x.value))};
  }
  static MIXULA_HD Number exp2_flushing(const Number& x) { return exp2(x); }
  static MIXULA_HD Number log2_of_normal(const Number& x) { return log2(x); }
  static MIXULA_HD SinCos<Number> sincos_of_reduced(const Number& x) {
    const SinCos<Real> wave = Maths<Real>::sincos_of_reduced(x.value);
    return {{wave.sin, x.rate * wave.cos}, {wave.cos, -x.rate * wave.sin}};
  }
};

}  // namespace mixula
