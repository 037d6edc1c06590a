#pragma once

#include <optional>

#include "metrics/gaussian_fits.hpp"
#include "metrics/moments.hpp"

namespace mixula::metrics {

/// Finds directions along which a sample's means and covariance differ most from a reference's.
class TellingDirections {
 public:
  TellingDirections(const Context& context, const backend::Matrix& reference, Index sample_rows);

  [[nodiscard]] Index count() const { return is_dense_ ? 9 : 3; }
  /// count() unit vectors, one after another.
  [[nodiscard]] std::vector<double> of(const backend::Matrix& sample) const;

 private:
  /// What only a full covariance shows.
  [[nodiscard]] std::vector<std::vector<double>> dense(const backend::Matrix& sample,
                                                       const std::vector<double>& shift) const;

  Context context_;
  bool is_dense_;
  std::vector<ColumnMoments> columns_;
  Square root_;
  std::vector<double> widest_;
  std::optional<Whitening> whitening_;
};

}  // namespace mixula::metrics
