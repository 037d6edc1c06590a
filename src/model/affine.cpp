#include "model/affine.hpp"

#include <algorithm>
#include <utility>

namespace mixula::model {

using backend::extents;
using backend::Matrix;

Affine Affine::scaling(std::vector<double> scales, std::vector<double> offsets) {
  const auto dim = Index(scales.size());
  return {std::vector<double>(dim), {1, dim, std::move(scales)}, std::move(offsets)};
}

PlacedAffine::PlacedAffine(backend::Device& device, const Affine& map, int scalar_bytes)
    : device_(&device),
      before_(device, extents(map.factors.columns)),
      factors_(device, extents(map.factors.rows, map.factors.columns, map.factors.rows == 1 ? 8 : scalar_bytes)),
      after_(device, extents(map.factors.columns)),
      workspace_(device) {
  replace(map);
}

void PlacedAffine::replace(const Affine& map) {
  upload(*device_, map.before, before_.view());
  upload(*device_, map.factors.values, factors_.view());
  upload(*device_, map.after, after_.view());
}

void PlacedAffine::apply(const Matrix& from, const Matrix& to) {
  const auto* before = before_.view().as<double>();
  const auto* after = after_.view().as<double>();
  const Matrix& factors = factors_.view();
  if (factors.rows == 1) {
    return device_->map(to.rows, to.columns, backend::ScaleAndShift{from, before, factors.as<double>(), after, to});
  }
  // One short of a power of two, whose columns would share a few cache sets.
  const Index rows_at_once = std::max<Index>(1, (Index{1} << 21) / to.columns - 1);
  for (Index first = 0; first < to.rows; first += rows_at_once) {
    const Index rows = std::min(rows_at_once, to.rows - first);
    const Matrix turned = workspace_.carve(extents(to.columns, rows, to.scalar_bytes))[0];
    device_->project(from.row_range(first, rows), before, factors, turned);
    device_->map(rows, to.columns, backend::TransposeAndShift{turned, after, to.row_range(first, rows)});
  }
}

}  // namespace mixula::model
