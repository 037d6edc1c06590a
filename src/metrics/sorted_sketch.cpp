#include "metrics/sorted_sketch.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/reading.hpp"

namespace mixula::metrics {
namespace {

using backend::Matrix;
using backend::transport_cost;

std::vector<Index> matching_ranks(const RankGrid& grid, Index rows) {
  std::vector<Index> ranks;
  ranks.reserve(grid.ranks.size());
  for (const Index rank : grid.ranks) ranks.push_back(Index((double(rank) + 0.5) / double(grid.n) * double(rows)));
  return ranks;
}

}  // namespace

SortedSketch::SortedSketch(backend::Device& device, Index rows, Index other_rows)
    : device_(&device),
      grid_(rows, 0.125),
      own_ranks_(device, grid_.ranks),
      other_ranks_(device, matching_ranks(grid_, other_rows)) {
  if (size() < 2) return;
  // As backend::QuantileNoise, which is too slow to pass over every key at every measurement.
  const auto n = double(rows);
  const double cells = std::min(n, double(other_rows));
  for (const Index rank : grid_.ranks) {
    const double u = (std::floor((double(rank) + 0.5) / n * cells) + 0.5) / cells;
    const double sd = std::sqrt((1 / n + 1 / double(other_rows)) / (u * (1 - u)));
    const double growth = 1 + sd * (1 + sd / 2);
    for (const double odds : {u / (1 - u) * growth, u / (1 - u) / growth})
      displaced_.push_back(place_of(odds / (1 + odds)));
  }
}

Matrix SortedSketch::pick(const Matrix& keys, const Index* ranks, Parcel& parcel) const {
  const Matrix picked = parcel.reserve(keys.rows, size());
  device_->map(picked.rows, picked.columns, backend::GatherColumns{keys, ranks, picked});
  return picked;
}

Matrix SortedSketch::pick_own(const Matrix& keys, Parcel& parcel) const { return pick(keys, own_ranks_.get(), parcel); }

Matrix SortedSketch::pick_other(const Matrix& keys, Parcel& parcel) const {
  return pick(keys, other_ranks_.get(), parcel);
}

double SortedSketch::variance_of_cost(std::span<const double> own, std::span<const double> other, double order) const {
  WeightedMoments moments;
  double potential = 0;
  moments.add(potential, grid_.weights[0]);
  for (std::size_t k = 1; k < own.size(); ++k) {
    const double partner = (other[k - 1] + other[k]) / 2;
    potential += transport_cost(own[k] - partner, order) - transport_cost(own[k - 1] - partner, order);
    moments.add(potential, grid_.weights[k]);
  }
  return moments.variance() / double(grid_.n);
}

SortedSketch::Place SortedSketch::place_of(double probability) const {
  const std::vector<Index>& ranks = grid_.ranks;
  const double rank = probability * double(grid_.n) - 0.5;
  const Index above = std::upper_bound(ranks.begin() + 1, ranks.end() - 1, Index(rank)) - ranks.begin();
  return {above - 1, (rank - double(ranks[above - 1])) / double(ranks[above] - ranks[above - 1])};
}

double SortedSketch::noise(std::span<const double> own, double order) const {
  double sum = 0;
  for (std::size_t i = 0; i < displaced_.size(); ++i) {
    const auto [below, along] = displaced_[i];
    const double quantile = own[below] + along * (own[below + 1] - own[below]);
    sum += grid_.weights[i / 2] / 2 * transport_cost(quantile - own[i / 2], order);
  }
  return sum;
}

}  // namespace mixula::metrics
