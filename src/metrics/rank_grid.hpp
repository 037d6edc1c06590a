#pragma once

#include <mixula/maths/base.hpp>

#include <vector>

namespace mixula::metrics {

/// Ranks among n sorted values, evenly spaced in normal score: sparse in the bulk, and every one far out in the tails.
/// The values at a few hundred such ranks say all that the one-dimensional estimators need.
struct RankGrid {
  RankGrid(Index size, double spacing);

  Index n;
  std::vector<Index> ranks;     ///< From 0 to n - 1.
  std::vector<double> scores;   ///< Phi^-1((rank + 1/2) / n)
  std::vector<double> weights;  ///< The share of the sample that each stands for, by the trapezoid rule.
};

inline constexpr double finest_spacing = 1.0 / 64;

}  // namespace mixula::metrics
