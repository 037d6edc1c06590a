#pragma once

#include <optional>

#include "metrics/potential_values.hpp"
#include "metrics/state_moments.hpp"
#include "model/affine.hpp"

namespace mixula::metrics {

/// KL(p | target) = E U + log Z - H(p), and no law has more entropy than the Gaussian of its covariance. Unlike any
/// bound from two samples, this one does not stop near the logarithm of their size, and for a Gaussian p it is exact.
///
/// Z comes from importance sampling with a Gaussian fitted to the reference. A poor fit makes it too low, so the bound
/// holds whatever the reference is.
class EntropyBound {
 public:
  EntropyBound(const Context& context, PotentialValues& potential, const Spread& reference);

  [[nodiscard]] Reading operator()(StateMoments& moments, double risk);

 private:
  struct Fit {
    model::Affine whitening;
    double log_determinant;
  };

  /// Nothing for a singular covariance.
  [[nodiscard]] std::optional<Fit> fit(StateMoments& moments) const;
  /// From standard normals to a fit that exists.
  [[nodiscard]] model::Affine colouring(StateMoments& moments) const;
  /// The variance of U + log density of the fit, on the first rows.
  [[nodiscard]] double variance_of_log_ratio(const Spread& points, const Fit& gaussian);
  void estimate_normaliser(const Fit& gaussian, const model::Affine& from_normals);
  [[nodiscard]] model::PlacedAffine& placed(const model::Affine& map);

  Context context_;
  PotentialValues* potential_;
  bool is_dense_;
  Index most_rows_;
  std::optional<model::PlacedAffine> map_;
  double log_normaliser_ = missing;  ///< Less dim/2 log(2 pi).
  double normaliser_variance_ = missing;
  double null_variance_ = missing;
};

}  // namespace mixula::metrics
