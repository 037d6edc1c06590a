// What sampling error alone adds to a distance between moment fits. It is read from a fit's batches, since it depends
// on fourth moments, and a law need not be Gaussian.
#pragma once

#include "metrics/covariance.hpp"

namespace mixula::metrics {

/// Against exact moments, n times the distance of a perfect sample of n rows has about this mean and variance.
struct FitNoise {
  double mean;
  double variance;
  double variance_of_mean;  ///< The batches' own error in `mean`.
};

/// `whitening` takes the fit's covariance to the identity.
[[nodiscard]] FitNoise noise_of_kl(const MomentFit& fit, const Square& whitening);
/// `map` takes the fit's covariance to the reference's, in the basis where that is diagonal with `eigenvalues`.
[[nodiscard]] FitNoise noise_of_squared_bures(const MomentFit& fit, const Square& map,
                                              const std::vector<double>& eigenvalues);

}  // namespace mixula::metrics
