#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metrics/entropy_bound.hpp"
#include "metrics/fitted_projection.hpp"

namespace mixula::metrics {

/// Distances from a sample to a reference sample through one-dimensional views, and the best lower bound that those and
/// the moments give. Work on the reference is done when first needed, and kept.
class ReferenceDistances {
 public:
  /// `potential` is null where there is none.
  ReferenceDistances(const Context& context, StateMoments& moments, Side sample, Side reference,
                     PotentialValues* potential);
  ReferenceDistances(const ReferenceDistances&) = delete;
  ReferenceDistances& operator=(const ReferenceDistances&) = delete;

  /// A Wasserstein distance in one dimension is exact; anything else is a lower bound, unless the reading says
  /// otherwise. Where rows are dependent, only the bounds that allow for it take part.
  [[nodiscard]] Reading best(const Distance& distance, double risk);
  [[nodiscard]] Readings of_marginals(const Distance& distance);
  /// Of the distances from the reference's mean.
  [[nodiscard]] Reading of_radii(const Distance& distance, double risk);
  [[nodiscard]] Reading of_projection(const Distance& distance, double risk);
  [[nodiscard]] Reading sliced_w2();
  [[nodiscard]] GaussianFits& fits();
  /// Whether a few far rows carry the reference's variance in some coordinate.
  [[nodiscard]] bool reference_has_heavy_tails() const;

  void forget_states();

 private:
  enum class View { radius, energy, first_coordinates, all_coordinates, directions };

  /// The mean squared distance between the means of two samples of the reference's law.
  [[nodiscard]] double noise_of_mean() const;
  [[nodiscard]] Views views_of(View view);
  [[nodiscard]] SampleTransport& transport(View view);
  [[nodiscard]] BinnedViews& bins(View view);
  [[nodiscard]] Reading through(View view, const Distance& distance, double risk, std::string_view subject);
  [[nodiscard]] Reading named(const Reading& reading, const Distance& distance, std::string_view subject) const;
  [[nodiscard]] Reading best_marginal(const Distance& distance, double risk);
  [[nodiscard]] Reading summed_marginals(double order, double risk);
  [[nodiscard]] Reading of_energies(const Distance& distance, double risk);
  /// The sample's mean less the reference's, which also becomes the axis.
  [[nodiscard]] std::vector<double> aim_at_sample();
  /// The standard error of the points' mean component along the axis, times its length.
  [[nodiscard]] double error_along_axis(const Side& side) const;
  [[nodiscard]] Reading mean_shift(double risk);
  [[nodiscard]] Reading of_strays(Distance::Family family, double risk);
  [[nodiscard]] bool sample_has_atom() const;
  [[nodiscard]] bool reference_looks_normal() const;
  [[nodiscard]] Reading beyond_cap(const Reading& capped);

  Context context_;
  StateMoments* moments_;
  Side sample_;
  Side reference_;
  PotentialValues* potential_;
  std::vector<ColumnMoments> columns_;
  std::vector<double> mean_;
  backend::Uploaded<double> centre_;
  backend::OwnedMatrix axis_;
  std::map<View, SampleTransport> transports_;
  std::map<View, BinnedViews> bins_;
  std::optional<FittedProjection> projection_;
  std::optional<EntropyBound> entropy_;
  std::optional<GaussianFits> fits_;
  std::optional<bool> energies_are_finite_;  ///< Of the reference.
};

}  // namespace mixula::metrics
