// The blocking method: a series is averaged in blocks of 1, 2, 4, ... rows, until neighbouring blocks are uncorrelated.
#pragma once

#include <vector>

#include "metrics/dependence.hpp"

namespace mixula::metrics {

struct BlockLevel {
  double length;
  double blocks;
  double inflation;    ///< The variance of a block's mean, over what independent rows would give it.
  double correlation;  ///< Of neighbouring blocks.
  double score;        ///< The sum of their products over its own spread, which no heavy tail can make large.
};

/// Of one column.
struct BlockedSeries {
  std::vector<BlockLevel> levels;
  double inflation_of_groups = 1;  ///< For blocks of the given group size.
};

struct Blocking {
  std::vector<BlockedSeries> columns;
  /// The highest score of all columns together, which shows a dependence that is too weak to show in any one.
  double joint_score = 0;
};

/// Scratch for a matrix of these extents.
[[nodiscard]] backend::Matrix blocking_scratch(const backend::Matrix& values);

/// Standardises `values`, which are doubles, in place. A column that does not vary becomes zero. Where only the rows
/// of a group can depend on one another, the first level and the groups tell all, and there is no other level.
[[nodiscard]] Blocking block_columns(backend::Device& device, const backend::Matrix& values, const RowOrigin& origin,
                                     const backend::Matrix& scratch);

}  // namespace mixula::metrics
