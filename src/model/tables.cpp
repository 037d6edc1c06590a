#include "model/tables.hpp"

#include <algorithm>

namespace mixula::model {

Table Tables::place(const Dense& values) {
  const Index stride = backend::ceil_div(values.columns, block_coordinates) * block_coordinates;
  owned_.emplace_back(*device_, backend::extents(values.rows, stride, scalar_bytes_));
  const Table table{owned_.back().view().data, int(stride)};
  replace(table, values);
  return table;
}

Rows Tables::place_rows(const Dense& matrix, const std::vector<double>& responses, bool upper_triangular) {
  return {place(matrix), place({1, matrix.rows, responses}), int(matrix.rows), upper_triangular};
}

void Tables::replace(const Table& table, const Dense& values) {
  const auto owner = std::ranges::find(owned_, table.data, [](const auto& owned) { return owned.view().data; });
  const Index rows_at_once = std::max<Index>(1, (Index{1} << 20) / table.stride);
  for (Index first = 0; first < values.rows; first += rows_at_once) {
    Dense padded{std::min(rows_at_once, values.rows - first), table.stride};
    for (Index i = 0; i < padded.rows; ++i) std::ranges::copy(values.row(first + i), padded.row(i).begin());
    upload(*device_, padded.values, owner->view().row_range(first, padded.rows));
  }
}

}  // namespace mixula::model
