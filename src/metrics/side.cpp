#include "metrics/side.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <utility>

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

/// In pieces, so that narrowing needs no second copy of the whole.
void upload_rows(backend::Device& device, std::span<const double> values, const Matrix& to) {
  const Index rows_at_once = std::max<Index>(1, (Index{1} << 20) / to.columns);
  for (Index first = 0; first < to.rows; first += rows_at_once) {
    const Matrix rows = to.row_range(first, std::min(rows_at_once, to.rows - first));
    upload(device, values.subspan(first * to.columns, rows.size()), rows);
  }
}

/// Rejection sampling. Unlike resampling it repeats no row, so the errors and floors of independent draws hold.
std::vector<double> thin_by_weight(const io::SampleTable& table) {
  const io::Table& points = table.points;
  const double largest = std::ranges::max(table.shares);
  std::mt19937_64 random(points.rows);
  std::vector<double> kept;
  for (Index row = 0; row < points.rows; ++row) {
    if (double(random() >> 11U) * 0x1p-53 * largest >= table.shares[row]) continue;
    const auto values = std::span(points.values).subspan(row * points.columns, points.columns);
    kept.append_range(values);
  }
  return kept;
}

}  // namespace

double inflation_between(const Side& a, const Side& b) {
  return (1 / a.effective_rows() + 1 / b.effective_rows()) / (1 / double(a.even.rows) + 1 / double(b.even.rows));
}

HeldSide::HeldSide(backend::Device& device, const Spread& extents, std::string description)
    : points_(device, extents.own), side_{{points_.view()}, extents.with(points_.view()), std::move(description)} {}

HeldSide::HeldSide(backend::Device& device, const io::SampleTable& table, int scalar_bytes, std::string_view name,
                   bool is_random)
    : HeldSide(device, extents(table.points.rows, table.points.columns, scalar_bytes),
               fmt::format("{} rows of {}{}", table.points.rows, name, table.remark)) {
  table.require_range(scalar_bytes);
  upload_rows(device, table.points.values, points_.view());
  side_.is_random = is_random;
  side_.dependence.origin = {.is_foreign = true, .group_size = table.shares.empty() ? table.points.draws_per_chain : 1};
  if (table.shares.empty()) return;

  side_.given.weights = shares_.emplace(device, extents(table.points.rows)).view();
  upload(device, table.shares, side_.given.weights);
  const std::vector<double> kept = thin_by_weight(table);
  const Index dim = table.points.columns;
  side_.even = even_.emplace(device, extents(std::ssize(kept) / dim, dim, scalar_bytes)).view();
  upload_rows(device, kept, side_.even.own);
}

}  // namespace mixula::metrics
