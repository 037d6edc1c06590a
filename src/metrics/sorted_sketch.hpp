#pragma once

#include <span>
#include <vector>

#include "metrics/parcel.hpp"
#include "metrics/rank_grid.hpp"

namespace mixula::metrics {

/// A sample's sorted keys at a few dozen ranks, which include the outermost, with another sample's at the same
/// probabilities. It shows the far points that small batches miss.
class SortedSketch {
 public:
  SortedSketch(backend::Device& device, Index rows, Index other_rows);

  [[nodiscard]] Index size() const { return std::ssize(grid_.ranks); }
  /// Each has a row of size() values for each row of the keys.
  [[nodiscard]] backend::Matrix pick_own(const backend::Matrix& keys, Parcel& parcel) const;
  [[nodiscard]] backend::Matrix pick_other(const backend::Matrix& keys, Parcel& parcel) const;

  /// The variance that the sample gives a view's transport cost: that of the Kantorovich potential's mean.
  [[nodiscard]] double variance_of_cost(std::span<const double> own, std::span<const double> other, double order) const;
  /// The mean cost of an error of one standard deviation in each quantile, if both samples had this one's law.
  [[nodiscard]] double noise(std::span<const double> own, double order) const;

 private:
  /// A probability, as a place between two of the ranks.
  struct Place {
    Index below;
    double along;
  };

  [[nodiscard]] backend::Matrix pick(const backend::Matrix& keys, const Index* ranks, Parcel& parcel) const;
  [[nodiscard]] Place place_of(double probability) const;

  backend::Device* device_;
  RankGrid grid_;
  backend::Uploaded<Index> own_ranks_;
  backend::Uploaded<Index> other_ranks_;
  std::vector<Place> displaced_;  ///< One standard deviation over and under each rank.
};

}  // namespace mixula::metrics
