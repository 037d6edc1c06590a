#include "metrics/influence.hpp"

#include <algorithm>

namespace mixula::metrics {

Batching::Batching(Index sample_size)
    : size(sample_size), count(std::clamp(sample_size / 4, 1LL, 32LL)), length(std::min(sample_size / count, 128LL)) {}

double Batching::variance_from(std::span<const double> sums) const {
  WeightedMoments moments;
  for (const double sum : sums) moments.add(sum);
  return moments.sample_variance() / (double(length) * double(size));
}

InfluenceTally::InfluenceTally(const Batching& batching, Index block)
    : batching_(batching), block_(block), totals_(batching.count, 0), of_block_(batching.count, 0) {}

void InfluenceTally::add(std::span<const double> sums) {
  for (std::size_t batch = 0; batch < totals_.size(); ++batch) {
    totals_[batch] += sums[batch];
    of_block_[batch] += sums[batch] / double(block_);
  }
  if (++views_ % block_ != 0) return;
  block_variances_.add(batching_.variance_from(of_block_));
  std::ranges::fill(of_block_, 0);
}

double InfluenceTally::variance_of_mean() const { return batching_.variance_from(totals_) / double(views_ * views_); }

double InfluenceTally::variance_between_blocks() const {
  const double blocks = double(views_) / double(block_);
  return (block_variances_.mean() - variance_of_mean()) * blocks / (blocks - 1);
}

}  // namespace mixula::metrics
