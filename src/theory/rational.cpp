#include <mixula/rational.hpp>

#include <cmath>
#include <numeric>

#include "input/checks.hpp"

namespace mixula {
namespace {

/// a b + c d
std::int64_t products(std::int64_t a, std::int64_t b, std::int64_t c = 0, std::int64_t d = 0) {
  if (__builtin_mul_overflow(a, b, &a) || __builtin_mul_overflow(c, d, &c) || __builtin_add_overflow(a, c, &a)) {
    throw InputError("the exponents have too many digits for exact fractions; round them");
  }
  return a;
}

}  // namespace

Rational::Rational(std::int64_t above, std::int64_t below) {
  require(below != 0, "denominator", below, "must not be zero");
  const std::int64_t common = std::gcd(above, below) * (below < 0 ? -1 : 1);
  numerator = above / common;
  denominator = below / common;
}

Rational Rational::nearest(double value, double tolerance) {
  require(std::abs(value) <= 1e6, "exponent", value, "must be a number of size at most 10^6");
  constexpr std::int64_t largest_denominator = 100'000;
  // The convergents of the continued fraction.
  std::int64_t numerator_before = 1;
  std::int64_t denominator_before = 0;
  Rational best(std::int64_t(std::floor(value)));
  for (double rest = value - std::floor(value); std::abs(best.value() - value) > tolerance * std::abs(value);) {
    const double term = std::floor(1 / rest + 1e-9);
    if (!(term >= 1 && term * double(best.denominator) + double(denominator_before) <= largest_denominator)) break;
    rest = 1 / rest - term;
    const Rational last = best;
    best = {std::int64_t(term) * last.numerator + numerator_before,
            std::int64_t(term) * last.denominator + denominator_before};
    numerator_before = last.numerator;
    denominator_before = last.denominator;
  }
  return best;
}

Rational Rational::ceiling() const { return numerator / denominator + (numerator % denominator > 0 ? 1 : 0); }

Rational operator+(Rational a, Rational b) {
  const Rational ratio(a.denominator, b.denominator);
  return {products(a.numerator, ratio.denominator, b.numerator, ratio.numerator),
          products(a.denominator, ratio.denominator)};
}

Rational operator-(Rational a, Rational b) { return a + Rational(-b.numerator, b.denominator); }

Rational operator*(Rational a, Rational b) {
  const Rational first(a.numerator, b.denominator);
  const Rational second(b.numerator, a.denominator);
  return {products(first.numerator, second.numerator), products(first.denominator, second.denominator)};
}

Rational operator/(Rational a, Rational b) { return a * Rational(b.denominator, b.numerator); }

std::strong_ordering operator<=>(Rational a, Rational b) { return (a - b).numerator <=> 0; }

std::string to_text(Rational number) {
  return number.denominator == 1 ? std::to_string(number.numerator)
                                 : fmt::format("{}/{}", number.numerator, number.denominator);
}

}  // namespace mixula
