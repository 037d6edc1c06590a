#include "metrics/thinned_side.hpp"

#include <algorithm>

namespace mixula::metrics {

bool ThinnedSide::leaves(const Side& whole, Index rows) {
  return !whole.dependence.exists() ||
         backend::ceil_div(whole.even.rows, whole.dependence.stride) >= std::max<Index>(rows, whole.even.group.size());
}

ThinnedSide::ThinnedSide(backend::Device& device, const Side& whole) : whole_(whole.even), side_(whole) {
  if (!whole.dependence.exists()) return;
  for (Index row = 0; row < whole_.rows; row += whole.dependence.stride) chosen_.push_back(double(row));
  const backend::Matrix& points =
      points_.emplace(device, backend::extents(std::ssize(chosen_), whole_.columns, whole_.scalar_bytes)).view();
  Spread dealt = Spread::deal(whole_.group, points);
  dealt.own = points.row_range(dealt.first, dealt.own.rows);
  side_ = Side::of(dealt, whole.is_random);
  side_.description = whole.description;
  fill(device);
}

void ThinnedSide::fill(backend::Device& device) const {
  if (points_) pick_rows(device, whole_, chosen_, points_->view());
}

}  // namespace mixula::metrics
