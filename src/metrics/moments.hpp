#pragma once

#include <vector>

#include "metrics/context.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

struct ColumnMoments {
  double count;
  double mean;
  double variance;  ///< Unbiased; missing for one row.
  double fourth;    ///< The central moment.

  [[nodiscard]] Reading mean_reading() const;
  [[nodiscard]] Reading variance_reading() const;
};

/// Carves the workspace, so `x` must lie elsewhere.
[[nodiscard]] std::vector<ColumnMoments> column_moments(const Context& context, const backend::Matrix& x);

/// The moments of one value a row, which `fill(values)` writes on the device.
[[nodiscard]] ColumnMoments moments_of(const Context& context, Index rows,
                                       const std::function<void(const backend::Matrix& values)>& fill);

}  // namespace mixula::metrics
