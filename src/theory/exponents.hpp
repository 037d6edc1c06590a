// Reads a field's exponents from how it behaves along lines: far out, and around its roughest points.
#pragma once

#include <mixula/rational.hpp>

#include <optional>

#include "theory/field.hpp"

namespace mixula::theory {

struct Roughness {
  /// The gradient is within |t|^order of a polynomial at a distance t from `at`: 0 at a jump, 1 at a corner. At most 2.
  Rational order = 2;
  Point at{};
};

[[nodiscard]] Roughness roughest_point(const Field& field);

/// The powers of |x| that these grow like, each in the direction that is worst for it.
struct Growth {
  Rational gradient;
  Rational hessian;
  Rational third_derivative;
  Rational push;  ///< <grad U(x), x>
};

/// Nothing if the gradient outgrows every power.
[[nodiscard]] std::optional<Growth> growth_of(const Field& field);

}  // namespace mixula::theory
