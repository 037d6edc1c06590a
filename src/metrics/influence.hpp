#pragma once

#include <mixula/maths/base.hpp>

#include <span>
#include <vector>

#include "metrics/reading.hpp"

namespace mixula::metrics {

/// How a sample of `size` values is cut into small batches, whose spread stands in for that of the whole.
struct Batching {
  explicit Batching(Index sample_size);

  /// The variance of a linear statistic of the whole sample, from its sum over each batch.
  [[nodiscard]] double variance_from(std::span<const double> sums) const;

  Index size;
  Index count;
  Index length;
};

/// One sample's share of the error of a mean over views, from each view's linear response to each batch.
class InfluenceTally {
 public:
  /// The views come in blocks of `block`, of which the last may be short.
  InfluenceTally(const Batching& batching, Index block);

  /// One view's sum over each batch.
  void add(std::span<const double> sums);
  /// The variance that this sample gives the mean over views.
  [[nodiscard]] double variance_of_mean() const;
  /// The variance that it gives one whole block apart from the others, which the spread between blocks also shows.
  [[nodiscard]] double variance_between_blocks() const;

 private:
  Batching batching_;
  Index block_;
  std::vector<double> totals_;
  std::vector<double> of_block_;
  WeightedMoments block_variances_;
  Index views_ = 0;
};

}  // namespace mixula::metrics
