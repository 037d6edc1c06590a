// Distances between the Gaussians that share two samples' means and covariances.
#pragma once

#include <optional>
#include <string>

#include "metrics/fit_noise.hpp"

namespace mixula::metrics {

/// What the log determinant of the covariance of so many Gaussian rows is too large by, on average.
[[nodiscard]] double log_determinant_bias(double rows, Index dim);

/// Where a fit has too few rows, or for KL a singular covariance, the value is missing and the method says so. Standard
/// errors cover both fits. A floor is the higher of those that each fit's batches give.
class GaussianFits {
 public:
  /// Of a sample, or MomentFit::exact.
  explicit GaussianFits(MomentFit reference);

  /// KL(sample | reference). It is unbiased for Gaussian samples, so near zero it can be negative.
  [[nodiscard]] Reading kl(const MomentFit& sample);
  /// W2 between the two Gaussians, which is a lower bound on that between the laws.
  [[nodiscard]] Reading bures(const MomentFit& sample);
  /// The same, less what noise adds to it. The error leaves out a reference that is not random.
  [[nodiscard]] Reading bures_bound(const MomentFit& sample, double risk, bool reference_is_random);

 private:
  struct Squared {
    Reading reading;
    double noise = missing;
  };

  [[nodiscard]] Squared squared_bures(const MomentFit& sample, double risk, bool reference_is_random, bool is_bound);
  /// Why the two cannot be compared, before the sample's covariance is looked into; empty if they can.
  [[nodiscard]] std::string obstacle(const MomentFit& sample) const;
  [[nodiscard]] std::string compared(const MomentFit& sample) const;
  /// Of the fit whose batches give the floor.
  [[nodiscard]] double batched_rows(const MomentFit& sample) const;

  MomentFit reference_;
  std::optional<Whitening> whitening_;
  std::optional<Spectrum> spectrum_;
  std::optional<FitNoise> kl_noise_;
  std::optional<FitNoise> bures_noise_;
};

}  // namespace mixula::metrics
