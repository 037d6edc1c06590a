#pragma once

#include <mixula/maths/base.hpp>

#include <vector>

namespace mixula::metrics {

/// Ranks among n sorted values, evenly spaced in normal score: sparse in the bulk, and every one far out in the tails.
/// The values at a few hundred such ranks say all that the one-dimensional estimators need.
struct RankGrid {
  RankGrid(Index size, double score_spacing);

  Index n;
  double spacing;
  std::vector<Index> ranks;     ///< From 0 to n - 1.
  std::vector<double> scores;   ///< Phi^-1((rank + 1/2) / n)
  std::vector<double> weights;  ///< The share of the sample that each stands for, by the trapezoid rule.
};

}  // namespace mixula::metrics
