#pragma once

#include <optional>
#include <vector>

#include "backend/memory.hpp"
#include "metrics/reading.hpp"
#include "metrics/square.hpp"
#include "ranks/spread.hpp"

namespace mixula::metrics {

/// A mean and a covariance, or a change in them, or the gradient of a function of them.
struct MomentPair {
  std::vector<double> mean;
  Square covariance;
};

/// A covariance's inverse, as map^T map.
struct Whitening {
  Square map;
  double log_determinant;
};

struct MomentFit {
  MomentPair moments;  ///< The covariance is unbiased; missing for one row.
  double rows;         ///< Infinite for exact moments.
  int scalar_bytes = sizeof(double);
  /// How far each batch of consecutive rows is from the whole, times the root of its size.
  std::vector<MomentPair> deviations{};
  mutable std::optional<std::optional<Whitening>> known_whitening{};

  [[nodiscard]] static MomentFit exact(MomentPair moments);
  [[nodiscard]] bool is_exact() const { return deviations.empty(); }
  [[nodiscard]] Index dim() const { return moments.covariance.size; }

  [[nodiscard]] Reading covariance_reading(Index i, Index j) const;
  /// The sampling variance of a function of the moments, to first order.
  [[nodiscard]] double variance_along(const MomentPair& gradient) const;
  /// Nothing if the covariance is singular. That is judged on the correlations, so that units do not matter.
  [[nodiscard]] const std::optional<Whitening>& whitening() const;
};

/// The largest dim of a fit, which then takes 600 MB on the host.
inline constexpr Index most_fitted_dim = 2048;

/// Of consecutive rows, from which a fit takes its errors.
[[nodiscard]] Index batches_of_fit(const ranks::Spread& points);

/// Carves the workspace, so the points must lie elsewhere. Throws InputError if there are none, or dim is too large.
[[nodiscard]] MomentFit fit_moments(backend::Device& device, backend::Workspace& workspace,
                                    const ranks::Spread& points);
/// The same with no errors, which spares most of the host's work.
[[nodiscard]] Square covariance_of(backend::Device& device, backend::Workspace& workspace, const ranks::Spread& points);

}  // namespace mixula::metrics
