#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace mixula {

/// A fraction in lowest terms, with a positive denominator. Arithmetic that would overflow throws InputError.
struct Rational {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  Rational() = default;
  Rational(std::int64_t above, std::int64_t below = 1);

  /// The simplest fraction within the relative tolerance, so that 1.4 is 7/5; its denominator is at most 10^5.
  [[nodiscard]] static Rational nearest(double value, double tolerance = 1e-9);

  [[nodiscard]] double value() const { return double(numerator) / double(denominator); }
  [[nodiscard]] Rational ceiling() const;

  friend bool operator==(const Rational&, const Rational&) = default;
};

[[nodiscard]] Rational operator+(Rational a, Rational b);
[[nodiscard]] Rational operator-(Rational a, Rational b);
[[nodiscard]] Rational operator*(Rational a, Rational b);
[[nodiscard]] Rational operator/(Rational a, Rational b);
[[nodiscard]] std::strong_ordering operator<=>(Rational a, Rational b);

/// "37/2", or "7".
[[nodiscard]] std::string to_text(Rational number);

}  // namespace mixula
