#pragma once

#include "metrics/moments.hpp"

namespace mixula::metrics {

/// Lower bounds of the relative Fisher information E |grad log p + grad U|^2. For any vector field f it is at least
/// E [2 (<f, grad U> - div f) - |f|^2], which needs no density; each bound takes the best field of a small family.
class FisherBound {
 public:
  explicit FisherBound(const Context& context);

  /// `gradients` holds grad U at the states.
  [[nodiscard]] Reading operator()(const Spread& gradients);

 private:
  /// A shift and a scale in each coordinate, which is exact for Gaussians with diagonal covariances.
  [[nodiscard]] Reading affine(const std::vector<ColumnMoments>& columns, const Spread& gradients, double risk);
  /// Cubics in the radius about the chains' mean.
  [[nodiscard]] Reading radial(const Spread& gradients, double risk);

  Context context_;
  backend::OwnedMatrix field_;  ///< As AffineFieldGain reads it.
  backend::OwnedMatrix radial_fields_;
};

}  // namespace mixula::metrics
