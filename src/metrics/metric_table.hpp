#pragma once

#include "metrics/estimators.hpp"

namespace mixula::metrics {

/// The estimates that a metric gives.
enum class Rows { one, per_coordinate, per_pair, per_quantile, per_mode };

/// What a metric is computed from, besides the sample.
enum class Input {
  sample,
  covariance,  ///< Which limits dim.
  draws,       ///< Of each chain over time, if there are any.
  history,     ///< The same, and they are needed.
  potential,
  gradients,
  reference,
  reference_moments,  ///< And the sample's covariance.
  target              ///< Its laws where it has them, or else the reference.
};

struct Metric {
  CatalogEntry entry;
  Input input;
  std::function<Readings(Estimators&)> estimate;
  Rows rows = Rows::one;
  Kind kind = Kind::exact;
  bool takes_weights = false;
  /// Of a metric of the target, whose kind follows from the problem.
  std::function<Distance(const Spec&)> distance{};
  /// Whether its error and floor come from the rows of equal weight, though its value takes weights.
  bool thins_for_errors = false;
  /// How often it visits each pair of rows of a subsample.
  double passes_over_pairs = 0;
};

[[nodiscard]] const Metric& metric_named(std::string_view name);

/// Whether a distance is taken to the reference sample, and not to the laws of a radial or separable target.
[[nodiscard]] bool is_to_sample(const Distance& distance, const model::Problem* problem);

}  // namespace mixula::metrics
