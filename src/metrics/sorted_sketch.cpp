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
      other_rows_(other_rows),
      own_ranks_(device, grid_.ranks),
      other_ranks_(device, matching_ranks(grid_, other_rows)) {}

void SortedSketch::take(const Matrix& own, const Matrix& other, const Matrix& spare) {
  const Matrix picked{spare.data, own.rows, std::ssize(grid_.ranks), own.scalar_bytes};
  const auto pick = [&](const Matrix& keys, const Index* ranks) {
    device_->map(picked.rows, picked.columns, backend::GatherColumns{keys, ranks, picked});
    return download(*device_, picked);
  };
  own_ = pick(own, own_ranks_.get());
  other_ = pick(other, other_ranks_.get());
}

std::span<const double> SortedSketch::row(const std::vector<double>& values, Index view) const {
  return std::span(values).subspan(view * grid_.ranks.size(), grid_.ranks.size());
}

double SortedSketch::variance_of_cost(Index view, double order) const {
  const std::span<const double> x = row(own_, view);
  const std::span<const double> y = row(other_, view);
  WeightedMoments moments;
  double potential = 0;
  moments.add(potential, grid_.weights[0]);
  for (std::size_t k = 1; k < x.size(); ++k) {
    const double partner = (y[k - 1] + y[k]) / 2;
    potential += transport_cost(x[k] - partner, order) - transport_cost(x[k - 1] - partner, order);
    moments.add(potential, grid_.weights[k]);
  }
  return moments.variance() / double(grid_.n);
}

double SortedSketch::quantile(std::span<const double> values, double u) const {
  const std::vector<Index>& ranks = grid_.ranks;
  const double rank = u * double(grid_.n) - 0.5;
  const auto above = std::upper_bound(ranks.begin() + 1, ranks.end() - 1, Index(rank)) - ranks.begin();
  const double along = (rank - double(ranks[above - 1])) / double(ranks[above] - ranks[above - 1]);
  return values[above - 1] + along * (values[above] - values[above - 1]);
}

// As backend::QuantileNoise, which is too slow to pass over every key at every measurement.
double SortedSketch::noise(Index view, double order) const {
  const std::span<const double> x = row(own_, view);
  const auto n = double(grid_.n);
  const double cells = std::min(n, double(other_rows_));
  double sum = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double u = (std::floor((double(grid_.ranks[k]) + 0.5) / n * cells) + 0.5) / cells;
    const double sd = std::sqrt((1 / n + 1 / double(other_rows_)) / (u * (1 - u)));
    const double growth = 1 + sd * (1 + sd / 2);
    for (const double odds : {u / (1 - u) * growth, u / (1 - u) / growth}) {
      sum += grid_.weights[k] / 2 * transport_cost(quantile(x, odds / (1 + odds)) - x[k], order);
    }
  }
  return sum;
}

}  // namespace mixula::metrics
