// The primitives of a pack. Highway's own Exp and Log are wrong out of range, and its Sin and Cos each repeat a range
// reduction that Box-Muller does not need, so these are polynomials of our own.
#pragma once

#include "cpu/simd/pack.hpp"

namespace mixula {

template <class T, int Width>
struct Maths<cpu::HWY_NAMESPACE::Pack<T, Width>> {
 private:
  using Real = cpu::HWY_NAMESPACE::Pack<T, Width>;
  using Mask = typename Real::Mask;
  using Tag = typename Real::Tag;
  using Vector = typename Real::Vector;
  using Bits = hwy::MakeUnsigned<T>;
  using BitsTag = hwy::HWY_NAMESPACE::RebindToUnsigned<Tag>;

  static constexpr bool single = sizeof(T) == sizeof(float);
  static constexpr int mantissa_bits = single ? 23 : 52;
  static constexpr int exponent_bias = single ? 127 : 1023;
  /// Between this and its double, the low bits of a number are an integer.
  static constexpr T integer_offset = T(Bits{1} << mantissa_bits);
  /// Adding this rounds a small number to a whole one, and leaves its biased exponent in the low bits.
  static constexpr T rounder = T(1.5) * integer_offset + exponent_bias;
  static constexpr T infinity = T(__builtin_inf());

 public:
  using Scalar = T;
  static constexpr T smallest_normal = Maths<T>::smallest_normal;

  static MIXULA_HD Real select(const Mask& mask, const Real& yes, const Real& no) {
    MIXULA_EACH_VECTOR(Real, IfThenElse(mask.part[i], yes.part[i], no.part[i]));
  }
  static MIXULA_HD Real fma(const Real& a, const Real& b, const Real& c) {
    MIXULA_EACH_VECTOR(Real, MulAdd(a.part[i], b.part[i], c.part[i]));
  }
  static MIXULA_HD Real copysign(const Real& size, const Real& sign) {
    MIXULA_EACH_VECTOR(Real, CopySign(size.part[i], sign.part[i]));
  }
  static MIXULA_HD Real abs(const Real& x) { MIXULA_EACH_VECTOR(Real, Abs(x.part[i])); }
  static MIXULA_HD Real round(const Real& x) { MIXULA_EACH_VECTOR(Real, Round(x.part[i])); }
  static MIXULA_HD Real sqrt(const Real& x) { MIXULA_EACH_VECTOR(Real, Sqrt(x.part[i])); }
  static MIXULA_HD Real reciprocal(const Real& x) { return Real(1) / x; }

  static MIXULA_HD Real exp2(const Real& x) {
    // Two factors reach the largest numbers and the subnormals, which one exponent field cannot.
    const Real half = clamp(round(x * Real(0.5)), 1 - exponent_bias, exponent_bias);
    return select(x <= Real(infinity), exp2_flushing(x - half) * power_of_two(half + Real(rounder)), x);
  }

  static MIXULA_HD Real exp2_flushing(const Real& x) {
    const Real bounded = clamp(x, -exponent_bias, exponent_bias + 1);
    const Real rounded = bounded + Real(rounder);
    const Real f = bounded - (rounded - Real(rounder));
    const Real scale = power_of_two(rounded);
    if constexpr (single) {
      return scale * polynomial(f, 1.0, 0.6931471880262288, 0.24022650760568126, 0.05550357114219078,
                                0.009618082557277852, 0.0013390863364671234, 0.0001545316294512069);
    } else {
      return scale * polynomial(f, 1.0, 0.6931471805599453, 0.24022650695910097, 0.0555041086648216,
                                0.009618129107606888, 0.0013333558146416936, 0.0001540353044173605,
                                1.525273382983612e-05, 1.321544258792169e-06, 1.0178062445845774e-07,
                                7.072585949269223e-09, 4.4549605981865186e-10);
    }
  }

  static MIXULA_HD Real log2_of_normal(const Real& x) {
    Real exponent;
    Real mantissa;
    MIXULA_UNROLL
    for (int i = 0; i < Width; ++i) split(x.part[i], exponent.part[i], mantissa.part[i]);
    const Real s = (mantissa - Real(1)) / (mantissa + Real(1));
    const Real slope = single ? horner(s * s, 0.5957596069003719, 0.9615889466940781, 2.8853904219618327)
                              : horner(s * s, 0.2429160853987535, 0.2614442493522915, 0.32061638813224547,
                                       0.4121984020482752, 0.5770780172463286, 0.9617966939243345, 2.885390081777927);
    return fma(s, slope, exponent);
  }

  static MIXULA_HD Real log2(const Real& x) {
    const Mask tiny = x < Real(smallest_normal);
    const Real finite =
        log2_of_normal(select(tiny, x * Real(integer_offset), x)) - select(tiny, Real(mantissa_bits), Real(0));
    const Real of_positive = select(x < Real(infinity), finite, x);
    return select(x > Real(0), of_positive, select(x == Real(0), Real(-infinity), Real(__builtin_nan(""))));
  }

  static MIXULA_HD SinCos<Real> sincos_of_reduced(const Real& x) {
    const Real t = x * x;
    if constexpr (single) {
      return {x * horner(t, -2.0694110104063432e-08, 2.7087317656028405e-06, -0.0001981754505146975,
                         0.008332788468808826, -0.1666662073313645, 0.9999999370777368),
              horner(t, 1.7729953116468682e-09, -2.721667335253604e-07, 2.478436162367912e-05, -0.001388849291435377,
                     0.04166663326988189, -0.49999999542472506, 1.0)};
    } else {
      return {
          x * horner(t, 1.757765687553025e-20, -8.174661446309616e-18, 2.810853428685386e-15, -7.647114315511918e-13,
                     1.6059041234417302e-10, -2.5052108297340973e-08, 2.7557319222125406e-06, -0.00019841269841246913,
                     0.008333333333333188, -0.16666666666666663, 1.0),
          horner(t, 3.693119514036686e-19, -1.5533195180450534e-16, 4.778487015538529e-14, -1.1470676451017689e-11,
                 2.0876753994442452e-09, -2.7557319145013735e-07, 2.480158730038983e-05, -0.0013888888888879663,
                 0.041666666666666394, -0.5, 1.0)};
    }
  }

 private:
  /// The coefficients are Chebyshev fits, highest power first.
  template <class... Rest>
  static MIXULA_HD Real horner(const Real& x, double leading, Rest... rest) {
    Real value(leading);
    ((value = fma(value, x, Real(rest))), ...);
    return value;
  }

  /// By pairs of coefficients, lowest power first, which halves the latency of Horner's rule.
  template <class... Rest>
  static MIXULA_HD Real polynomial(const Real& x, double constant, double linear, Rest... rest) {
    const Real pair = fma(x, Real(linear), Real(constant));
    if constexpr (sizeof...(rest) == 0) {
      return pair;
    } else if constexpr (sizeof...(rest) == 1) {
      return fma(x * x, Real(rest...), pair);
    } else {
      return fma(x * x, polynomial(x, rest...), pair);
    }
  }

  static MIXULA_HD Real clamp(const Real& x, T low, T high) {
    MIXULA_EACH_VECTOR(Real,
                       Min(Max(x.part[i], hwy::HWY_NAMESPACE::Set(Tag{}, low)), hwy::HWY_NAMESPACE::Set(Tag{}, high)));
  }

  /// 2^n, from n + rounder.
  static MIXULA_HD Real power_of_two(const Real& rounded) {
    namespace hn = hwy::HWY_NAMESPACE;
    MIXULA_EACH_VECTOR(Real, BitCast(Tag{}, hn::ShiftLeft<mantissa_bits>(BitCast(BitsTag{}, rounded.part[i]))));
  }

  /// x = 2^exponent mantissa, with the mantissa in [sqrt(1/2), sqrt(2)).
  static MIXULA_HD void split(Vector x, Vector& exponent, Vector& mantissa) {
    namespace hn = hwy::HWY_NAMESPACE;
    constexpr Bits root_half = __builtin_bit_cast(Bits, T(0.7071067811865476));
    constexpr Bits one = __builtin_bit_cast(Bits, T(1));
    const BitsTag bits;
    const auto moved = hn::Add(hn::BitCast(bits, x), hn::Set(bits, one - root_half));
    const auto biased =
        hn::Or(hn::BitCast(Tag{}, hn::ShiftRight<mantissa_bits>(moved)), hn::Set(Tag{}, integer_offset));
    exponent = hn::Sub(biased, hn::Set(Tag{}, integer_offset + exponent_bias));
    const auto fraction = hn::And(moved, hn::Set(bits, (Bits{1} << mantissa_bits) - 1));
    mantissa = hn::BitCast(Tag{}, hn::Add(fraction, hn::Set(bits, root_half)));
  }
};

}  // namespace mixula
