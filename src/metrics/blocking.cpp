#include "metrics/blocking.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrics/moments.hpp"

namespace mixula::metrics {
namespace {

using backend::Matrix;

constexpr Index fewest_blocks = 4;

void standardise(backend::Device& device, const Matrix& values, const Matrix& sums) {
  std::vector<double> map(3 * values.columns);
  for (Index j = 0; const ColumnMoments& column : column_moments(device, values, sums)) {
    map[j] = column.mean;
    map[values.columns + j++] = std::isnormal(column.variance) ? 1 / std::sqrt(column.variance) : 0;
  }
  const Matrix placed{sums.data, 3, values.columns};
  upload(device, map, placed);
  device.map(values.rows, values.columns,
             backend::ScaleAndShift{values, line(placed, 0), line(placed, 1), line(placed, 2), values});
}

/// Leaves out the rows that fill no block.
Matrix block_means(backend::Device& device, const Matrix& values, Index length, const Matrix& room) {
  const Matrix means = room.row_range(0, values.rows / length);
  device.sum_rows(means.size(), length, backend::GroupMeans{values, length}, means);
  return means;
}

double self_normalised(const ColumnMoments& products) {
  const double mean_square = products.variance * (1 - 1 / products.count) + products.mean * products.mean;
  return mean_square > 0 ? products.mean * std::sqrt(products.count / mean_square) : 0;
}

}  // namespace

Matrix blocking_scratch(const Matrix& values) {
  return backend::extents(2 * values.size() + values.rows + power_sums(values.columns).size());
}

Blocking block_columns(backend::Device& device, const Matrix& values, const RowOrigin& origin, const Matrix& scratch) {
  const Index group_size = origin.group_size;
  const auto [rows, columns] = std::pair{values.rows, values.columns};
  Blocking found{std::vector<BlockedSeries>(columns)};
  if (rows < fewest_blocks) return found;
  const Matrix products{scratch.data, rows, columns};
  Matrix coarser{line(scratch, values.size()), rows, columns};
  const Matrix joint{line(scratch, 2 * values.size()), rows};
  const Matrix sums{line(scratch, 2 * values.size() + rows), columns, power_sums(columns).columns};
  standardise(device, values, sums);

  if (group_size > 1 && rows >= 2 * group_size) {
    const std::vector<ColumnMoments> groups =
        column_moments(device, block_means(device, values, group_size, coarser), sums);
    for (Index j = 0; j < columns; ++j) found.columns[j].inflation_of_groups = double(group_size) * groups[j].variance;
  }

  Matrix means = values;
  for (double length = 1; means.rows >= fewest_blocks; length *= 2) {
    const Index pairs = means.rows - 1;
    const Matrix neighbours = products.row_range(0, pairs);
    device.map(pairs, columns, backend::StoreCentredProduct{{means, nullptr, means.row_range(1, pairs)}, neighbours});
    const std::vector<ColumnMoments> of_products = column_moments(device, neighbours, sums);
    const std::vector<ColumnMoments> of_means = length > 1 ? column_moments(device, means, sums) : of_products;
    const auto blocks = double(means.rows);
    for (Index j = 0; j < columns; ++j) {
      const double variance = length > 1 ? of_means[j].variance : 1;
      // Taking the mean off leaves independent blocks a correlation of -1 / blocks.
      const double correlation = variance > 0 ? std::min(of_products[j].mean / variance + 1 / blocks, 1.0) : 0;
      found.columns[j].levels.push_back(
          {length, blocks, length * variance, correlation, self_normalised(of_products[j])});
    }
    device.sum_rows(pairs, columns, backend::Entries{neighbours}, joint.row_range(0, pairs));
    found.joint_score =
        std::max(found.joint_score, self_normalised(column_moments(device, joint.row_range(0, pairs), sums).front()));

    if (!origin.is_foreign) break;
    means = block_means(device, means, 2, coarser);
    coarser = coarser.row_range(means.rows, coarser.rows - means.rows);
  }
  return found;
}

}  // namespace mixula::metrics
