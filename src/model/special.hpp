// Boost.Math's special functions, kept to one translation unit.
#pragma once

namespace mixula::model {

[[nodiscard]] double normal_cdf(double z);
/// The z with probability `below` under it and `above` over it. Both are given, so that either tail keeps its digits.
[[nodiscard]] double normal_score(double below, double above);
/// The level that a gamma variate of this mean and variance exceeds with probability `above`.
[[nodiscard]] double gamma_upper_quantile(double mean, double variance, double above);
[[nodiscard]] double digamma(double x);
/// Unlike std::lgamma, it writes no global sign, and so is safe on several threads.
[[nodiscard]] double log_gamma(double x);
/// The probability that a gamma variate of this shape and scale 1 is under x.
[[nodiscard]] double gamma_cdf(double shape, double x);

}  // namespace mixula::model
