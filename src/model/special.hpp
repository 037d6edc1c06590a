// Boost.Math's special functions, kept to one translation unit.
#pragma once

namespace mixula::model {

[[nodiscard]] double normal_cdf(double z);
/// The z with probability `below` under it and `above` over it. Both are given, so that either tail keeps its digits.
[[nodiscard]] double normal_score(double below, double above);
/// The level that a gamma variate of this mean and variance exceeds with probability `above`.
[[nodiscard]] double gamma_upper_quantile(double mean, double variance, double above);
[[nodiscard]] double digamma(double x);

}  // namespace mixula::model
