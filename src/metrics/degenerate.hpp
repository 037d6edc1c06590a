// Statistics that are quadratic in the sampling error when the two laws agree: sums of lambda_k (Z_k^2 - 1).
#pragma once

#include <algorithm>
#include <cmath>

#include "metrics/reading.hpp"
#include "model/special.hpp"

namespace mixula::metrics {

/// Whatever the lambdas, this is passed with at most about the probability `risk`. One lambda alone is the worst case.
inline double degenerate_floor(double variance, double risk = floor_risk) {
  return (std::pow(model::normal_score(1 - risk / 2, risk / 2), 2) - 1) * std::sqrt(variance / 2);
}

/// How much the noise of a sample's own law counts towards its floor: fully, unless the reference has more rows.
inline double say_in_floor(double rows, double reference_rows) {
  return std::min(2 * rows / (rows + reference_rows), 1.0);
}

/// The spread of an estimated influence function holds the quadratic term's variance twice, so it is taken off once.
inline double error_from_influence(double influence_variance, double degenerate_variance) {
  return std::sqrt(std::max(influence_variance / 2, influence_variance - degenerate_variance));
}

}  // namespace mixula::metrics
