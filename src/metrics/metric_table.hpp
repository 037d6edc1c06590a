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

/// How a metric's error and floor allow for rows that depend on one another.
enum class Allowance {
  thinning,    ///< It sees only rows that are far enough apart. This serves any estimator.
  own,         ///< It takes every row, and reads each side's Dependence itself.
  of_means,    ///< It takes every row and has no floor. Its error grows as that of its coordinate's mean does.
  of_squares,  ///< The same, as that of the coordinate's variance does.
  of_batches,  ///< The same, but its error comes from batches of rows, so only a longer memory adds to it.
  slowest      ///< The same, as the error that grows most.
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
  Allowance allowance = Allowance::thinning;
};

[[nodiscard]] const Metric& metric_named(std::string_view name);

/// The only way in which a metric is read.
[[nodiscard]] Readings estimate_allowing_for_dependence(const Metric& metric, Estimators& estimators);

/// Whether distances are taken to the reference sample, and not to the laws of a radial or separable target.
[[nodiscard]] bool is_to_sample(const model::Problem* problem);

}  // namespace mixula::metrics
