#pragma once

#include <functional>
#include <limits>
#include <mixula/estimate.hpp>
#include <optional>
#include <string>
#include <vector>

namespace mixula::metrics {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// How often a perfect sample may exceed a floor.
inline constexpr double floor_risk = 0.05;

struct Reading {
  double value = missing;
  double standard_error = missing;
  double floor = missing;
  std::string method{};
  std::optional<Kind> kind{};  ///< Where this sample allows less than the metric's own kind.
  bool is_capped = false;      ///< Whether the estimator would read no more, however much larger the truth.

  [[nodiscard]] Reading times(double factor) const;
  /// A cost, less what noise adds to it on average, if that is known.
  [[nodiscard]] Reading less_noise(double noise) const;
  /// From a mean cost to its root, as from W^order to W.
  [[nodiscard]] Reading root(double order) const;
  [[nodiscard]] Reading by(std::string name) const;
};

using Readings = std::vector<Reading>;

/// Of the lower bounds above their floors, the largest once its error is taken off; or else the first that has a value.
/// Each floor is to be taken at the risk divided by their number.
[[nodiscard]] Reading best_bound(const Readings& bounds);

/// A lower bound, with its floor at the risk that it is given.
using Bound = std::function<Reading(double risk)>;

/// Shares the risk between the bounds, so that a perfect sample seldom passes the floor of any.
[[nodiscard]] Reading best_bound(const std::vector<Bound>& bounds, double risk);

struct Distance {
  enum class Family { kl, renyi2, tv, wasserstein };

  Family family;
  double order = 1;
};

/// The mean and the variance (divisor: the total weight) of weighted values.
class WeightedMoments {
 public:
  void add(double value, double weight = 1) {
    weight_ += weight;
    const double offset = value - mean_;
    // Grouped so that the division need not wait for the mean.
    mean_ += offset * (weight / weight_);
    squares_ += weight * offset * (value - mean_);
  }
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double variance() const { return squares_ / weight_; }
  /// The unbiased variance of values of weight 1; missing with fewer than two.
  [[nodiscard]] double sample_variance() const { return weight_ > 1 ? squares_ / (weight_ - 1) : missing; }

 private:
  double weight_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace mixula::metrics
