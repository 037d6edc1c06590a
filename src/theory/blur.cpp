#include "theory/blur.hpp"

#include <algorithm>

#include "model/special.hpp"

namespace mixula::theory {
namespace {

// A library's I_nu overflows at the orders and arguments met here, and is many times slower than these two expansions.

constexpr int debye_terms = 13;
constexpr double least_debye_size = 25;

/// Row k holds u_k(p) / p^k by powers of p^2, for Debye's polynomials u_k.
constexpr auto debye = [] {
  std::array<std::array<double, debye_terms>, debye_terms> rows{{{1}}};
  for (int k = 0; k + 1 < debye_terms; ++k) {
    for (int j = 0; j <= k; ++j) {
      const double power = k + 2 * j;
      rows[k + 1][j] += rows[k][j] * (power / 2 + 1 / (8 * (power + 1)));
      rows[k + 1][j + 1] -= rows[k][j] * (power / 2 + 5 / (8 * (power + 3)));
    }
  }
  return rows;
}();

/// With size = hypot(order, z), I_order(z) is this times exp(size) (z / (order + size))^order / sqrt(2 pi size).
double debye_series(double order, double size) {
  const int terms = size > 1000 ? 5 : (size > 100 ? 8 : debye_terms);
  const double inverse = 1 / size;
  const double p2 = order * inverse * order * inverse;
  double sum = 0;
  for (int k = terms; k-- > 0;) {
    double polynomial = 0;
    for (int j = k; j >= 0; --j) polynomial = polynomial * p2 + debye[k][j];
    sum = sum * inverse + polynomial;
  }
  return sum;
}

/// I_order(z) is this times (z / 2)^order / Gamma(order + 1).
double power_series(double order, double z) {
  double term = 1;
  double sum = 1;
  for (int k = 1; term > 1e-16 * sum; ++k) {
    term *= z * z / (4 * k * (k + order));
    sum += term;
  }
  return sum;
}

}  // namespace

Blur::Blur(bool is_radius, Index dim, double sd)
    : is_radius_(is_radius),
      order_(double(dim) / 2 - 1),
      sd_(sd),
      log_series_scale_(-order_ * ln2 - model::log_gamma(order_ + 1)) {}

double Blur::centre(double m) const { return is_radius_ ? std::sqrt(m * m + sd_ * sd_ * (2 * order_ + 1)) : m; }

Panel Blur::reach(double m) const {
  const double low = centre(m) - 10 * sd_;
  return {is_radius_ ? std::max(low, 0.0) : low, centre(m) + 10 * sd_};
}

double Blur::density(double x, double m) const {
  const auto normal = [&](double offset) { return std::exp(-offset * offset / 2) / (sd_ * std::sqrt(2 * pi)); };
  if (!is_radius_) return normal((x - m) / sd_);
  if (order_ < 0) return normal((x - m) / sd_) + normal((x + m) / sd_);
  const double r = x / sd_;
  const double from = std::abs(m) / sd_;
  const double z = r * from;
  const double size = std::sqrt(order_ * order_ + z * z);
  if (size < least_debye_size) {
    return std::exp((2 * order_ + 1) * std::log(r) - (r * r + from * from) / 2 + log_series_scale_) *
           power_series(order_, z) / sd_;
  }
  const double exponent =
      order_ * (std::log(r * r / (order_ + size)) + order_ / (size + z)) - (r - from) * (r - from) / 2;
  return r * std::exp(exponent) * debye_series(order_, size) / (sd_ * std::sqrt(2 * pi * size));
}

}  // namespace mixula::theory
