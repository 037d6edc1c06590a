// Statistics that are quadratic in the sampling error when the two laws agree: sums of lambda_k (Z_k^2 - 1).
#pragma once

#include <algorithm>
#include <cmath>

namespace mixula::metrics {

/// Whatever the lambdas, this is passed at most about 5% of the time. One lambda alone is the worst case, at 2.01.
inline double degenerate_floor(double variance) { return 2 * std::sqrt(variance); }

/// The spread of an estimated influence function holds the quadratic term's variance twice, so it is taken off once.
inline double error_from_influence(double influence_variance, double degenerate_variance) {
  return std::sqrt(std::max(influence_variance / 2, influence_variance - degenerate_variance));
}

}  // namespace mixula::metrics
