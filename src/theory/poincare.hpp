#pragma once

#include "theory/reduction.hpp"

namespace mixula::theory {

/// The least non-zero eigenvalues of -Laplacian + grad U . grad. The Poincare constant is the smaller.
struct Gaps {
  double radial;                  ///< Among functions of the reduction's variable.
  std::optional<double> angular;  ///< Among functions of a radius times a coordinate.

  [[nodiscard]] double least() const { return std::min(radial, angular.value_or(radial)); }
};

[[nodiscard]] Gaps spectral_gaps(const Reduction& reduction);

}  // namespace mixula::theory
