// The primitives of float and double. A number type joins the maths by specialising Maths.
#pragma once

#include <mixula/maths/base.hpp>

namespace mixula {

template <class Real>
struct Maths;

template <class Real>
struct SinCos {
  Real sin;
  Real cos;
};

#if defined(__CUDA_ARCH__)
#define MIXULA_LIBM(name) ::name
#else
#define MIXULA_LIBM(name) __builtin_##name
#endif

template <>
struct Maths<double> {
  using Scalar = double;
  static constexpr double smallest_normal = 0x1p-1022;
  static constexpr double largest = 0x1.fffffffffffffp1023;

  static MIXULA_HD double select(bool mask, double yes, double no) { return mask ? yes : no; }
  static MIXULA_HD double fma(double a, double b, double c) { return MIXULA_LIBM(fma)(a, b, c); }
  static MIXULA_HD double abs(double x) { return MIXULA_LIBM(fabs)(x); }
  static MIXULA_HD double copysign(double size, double sign) { return MIXULA_LIBM(copysign)(size, sign); }
  static MIXULA_HD double round(double x) { return MIXULA_LIBM(rint)(x); }
  static MIXULA_HD double reciprocal(double x) { return 1 / x; }
  static MIXULA_HD double sqrt(double x) { return MIXULA_LIBM(sqrt)(x); }
  static MIXULA_HD double exp2(double x) { return MIXULA_LIBM(exp2)(x); }
  static MIXULA_HD double log2(double x) { return MIXULA_LIBM(log2)(x); }
  /// exp2 for an x that is not NaN. It may flush subnormal results to zero, and overflow half a binade early.
  static MIXULA_HD double exp2_flushing(double x) { return exp2(x); }
  /// log2 for a positive, finite, normal x.
  static MIXULA_HD double log2_of_normal(double x) { return log2(x); }
  /// Sine and cosine for |x| <= pi.
  static MIXULA_HD SinCos<double> sincos_of_reduced(double x) {
#if defined(__CUDA_ARCH__)
    SinCos<double> result;
    ::sincospi(x * (1 / pi), &result.sin, &result.cos);  // sincos would put its range reduction in local memory.
    return result;
#else
    return {__builtin_sin(x), __builtin_cos(x)};
#endif
  }
};

/// On the device, float takes the approximate instructions: about 2^-21 of error, with subnormals flushed to zero.
template <>
struct Maths<float> {
  using Scalar = float;
  static constexpr float smallest_normal = 0x1p-126F;
  static constexpr float largest = 0x1.fffffep127F;

  static MIXULA_HD float select(bool mask, float yes, float no) { return mask ? yes : no; }
  static MIXULA_HD float fma(float a, float b, float c) { return MIXULA_LIBM(fmaf)(a, b, c); }
  static MIXULA_HD float abs(float x) { return MIXULA_LIBM(fabsf)(x); }
  static MIXULA_HD float copysign(float size, float sign) { return MIXULA_LIBM(copysignf)(size, sign); }
  static MIXULA_HD float round(float x) { return MIXULA_LIBM(rintf)(x); }
  static MIXULA_HD float exp2_flushing(float x) { return exp2(x); }
  static MIXULA_HD float log2_of_normal(float x) { return log2(x); }

#if defined(__CUDA_ARCH__)
#define MIXULA_APPROXIMATE(name, instruction)                           \
  static MIXULA_HD float name(float x) {                                \
    float result;                                                       \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
    return result;                                                      \
  }
  MIXULA_APPROXIMATE(reciprocal, "rcp")
  MIXULA_APPROXIMATE(sqrt, "sqrt")
  MIXULA_APPROXIMATE(exp2, "ex2")
  MIXULA_APPROXIMATE(log2, "lg2")
#undef MIXULA_APPROXIMATE
  static MIXULA_HD SinCos<float> sincos_of_reduced(float x) { return {__sinf(x), __cosf(x)}; }
#else
  static MIXULA_HD float reciprocal(float x) { return 1 / x; }
  static MIXULA_HD float sqrt(float x) { return __builtin_sqrtf(x); }
  static MIXULA_HD float exp2(float x) { return __builtin_exp2f(x); }
  static MIXULA_HD float log2(float x) { return __builtin_log2f(x); }
  static MIXULA_HD SinCos<float> sincos_of_reduced(float x) { return {__builtin_sinf(x), __builtin_cosf(x)}; }
#endif
};

#undef MIXULA_LIBM

}  // namespace mixula
