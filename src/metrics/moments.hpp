#pragma once

#include <functional>
#include <vector>

#include "metrics/context.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

struct ColumnMoments {
  double count;
  double mean;
  double variance;  ///< Unbiased; missing for one row.
  double third;     ///< This and the fourth are central moments.
  double fourth;
  double rows_per_draw = 1;  ///< For the error of the mean.

  [[nodiscard]] Reading mean_reading() const;
  [[nodiscard]] Reading variance_reading() const;
};

/// `sums` is scratch of the extents power_sums(x.columns).
[[nodiscard]] std::vector<ColumnMoments> column_moments(backend::Device& device, const Spread& x,
                                                        const backend::Matrix& sums);
inline backend::Matrix power_sums(Index columns) { return backend::extents(columns, backend::PowerSums::count + 1); }

/// One reading for each column.
[[nodiscard]] Readings read_each(const std::vector<ColumnMoments>& columns, Reading (ColumnMoments::*read)() const);

/// Carves the workspace, so `x` must lie elsewhere.
[[nodiscard]] std::vector<ColumnMoments> column_moments(const Context& context, const Spread& x);

/// The moments of one value for each of the points, which `fill(values)` writes on the device for those held here.
/// The mean's error allows for the context's dependence.
[[nodiscard]] ColumnMoments moments_of(const Context& context, const Spread& points,
                                       const std::function<void(const backend::Matrix& values)>& fill);

}  // namespace mixula::metrics
