// The operations of an expression graph, and their arithmetic.
#pragma once

#include <mixula/maths/elementary.hpp>

#include <cstdint>
#include <stdexcept>

// Each of these is a function in namespace mixula, which the interpreter and the generated code both call.
// clang-format off
#define MIXULA_UNARY_OPERATIONS(X) \
  X(abs) X(sign) X(reciprocal) X(sqrt) X(exp) X(exp2) X(exp2_flushing) X(expm1) X(log) X(log2) \
  X(log2_of_normal) X(log1p) X(sin) X(cos) X(tan) X(atan) X(sinh) X(cosh) X(tanh) X(softplus) X(sigmoid) X(log_cosh)
#define MIXULA_BINARY_OPERATIONS(X) X(min) X(max) X(pow) X(copysign) X(unless_tiny) X(gap)
// clang-format on

namespace mixula::formula {

enum class Op : std::uint8_t {
  literal,
  parameter,  ///< A number that the generated code must not depend on.
  input,
  add,
  multiply,
  divide,       ///< Of constants only, so that d/3 is exactly whole where it should be.
  peak,         ///< A maximum that cancels out of its formula, and so is not differentiated.
  pow_or_zero,  ///< A power of a base that is not negative, taken as zero where the base is tiny.
#define MIXULA_ENUMERATOR(name) name,
  MIXULA_UNARY_OPERATIONS(MIXULA_ENUMERATOR) MIXULA_BINARY_OPERATIONS(MIXULA_ENUMERATOR)
#undef MIXULA_ENUMERATOR
};

/// A unary operation ignores `b`.
template <class Real>
Real apply(Op op, Real a, Real b) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::peak:
      return mixula::max(a, b);
#define MIXULA_UNARY_CASE(name) \
  case Op::name:                \
    return mixula::name(a);
#define MIXULA_BINARY_CASE(name) \
  case Op::name:                 \
    return mixula::name(a, b);
      MIXULA_UNARY_OPERATIONS(MIXULA_UNARY_CASE)
      MIXULA_BINARY_OPERATIONS(MIXULA_BINARY_CASE)
#undef MIXULA_UNARY_CASE
#undef MIXULA_BINARY_CASE
    default:
      throw std::logic_error("this operation has no arithmetic of its own");
  }
}

}  // namespace mixula::formula
