#pragma once

#include <mixula/maths/base.hpp>

#include <span>
#include <vector>

#include "metrics/reading.hpp"

namespace mixula::metrics {

/// How a sample of `size` values is cut into small batches, whose spread stands in for that of the whole.
struct Batching {
  explicit Batching(Index sample_size);

  Index size;
  Index count;
  Index length;
};

/// One sample's share of the error of a mean over views, from each view's linear response to each batch.
class InfluenceTally {
 public:
  explicit InfluenceTally(const Batching& batching) : batching_(batching), totals_(batching.count, 0) {}

  /// The sums over each batch, view after view.
  void add(std::span<const double> sums);
  /// The variance that this sample gives the mean over views.
  [[nodiscard]] double variance_of_mean() const;
  /// The variance that it gives one view apart from the others, which the spread between views also shows.
  [[nodiscard]] double variance_between_views() const;

 private:
  [[nodiscard]] double scaled_variance(std::span<const double> sums) const;

  Batching batching_;
  std::vector<double> totals_;
  double own_variances_ = 0;
  double views_ = 0;
};

}  // namespace mixula::metrics
