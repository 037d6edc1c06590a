#include "metrics/influence.hpp"

#include <algorithm>

namespace mixula::metrics {

Batching::Batching(Index sample_size)
    : size(sample_size), count(std::clamp(sample_size / 4, 1LL, 32LL)), length(std::min(sample_size / count, 128LL)) {}

void InfluenceTally::add(std::span<const double> sums) {
  for (; !sums.empty(); sums = sums.subspan(totals_.size())) {
    own_variances_ += scaled_variance(sums.first(totals_.size()));
    for (std::size_t batch = 0; batch < totals_.size(); ++batch) totals_[batch] += sums[batch];
    ++views_;
  }
}

double InfluenceTally::variance_of_mean() const { return scaled_variance(totals_) / (views_ * views_); }

double InfluenceTally::variance_between_views() const {
  return (own_variances_ / views_ - variance_of_mean()) * views_ / (views_ - 1);
}

double InfluenceTally::scaled_variance(std::span<const double> sums) const {
  WeightedMoments moments;
  for (const double sum : sums) moments.add(sum);
  return moments.sample_variance() / (double(batching_.length) * double(batching_.size));
}

}  // namespace mixula::metrics
