#pragma once

#include <span>
#include <vector>

#include "backend/memory.hpp"
#include "metrics/rank_grid.hpp"

namespace mixula::metrics {

/// A sample's sorted keys at a few dozen ranks, which include the outermost, with another sample's at the same
/// probabilities. It shows the far points that small batches miss.
class SortedSketch {
 public:
  SortedSketch(backend::Device& device, Index rows, Index other_rows);

  /// The keys have a row for each view, and `spare` has room for `own`.
  void take(const backend::Matrix& own, const backend::Matrix& other, const backend::Matrix& spare);
  /// The variance that the sample gives a view's transport cost: that of the Kantorovich potential's mean.
  [[nodiscard]] double variance_of_cost(Index view, double order) const;
  /// The mean cost of an error of one standard deviation in each quantile, if both samples had this one's law.
  [[nodiscard]] double noise(Index view, double order) const;

 private:
  [[nodiscard]] std::span<const double> row(const std::vector<double>& values, Index view) const;
  [[nodiscard]] double quantile(std::span<const double> values, double u) const;

  backend::Device* device_;
  RankGrid grid_;
  Index other_rows_;
  backend::Uploaded<Index> own_ranks_;
  backend::Uploaded<Index> other_ranks_;
  std::vector<double> own_;
  std::vector<double> other_;
};

}  // namespace mixula::metrics
