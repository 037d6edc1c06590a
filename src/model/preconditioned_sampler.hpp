#pragma once

#include <memory>

#include "backend/resumable.hpp"
#include "model/preconditioner.hpp"
#include "model/tables.hpp"

namespace mixula::model {

/// Advances a whitened copy of the states, and writes them back in the user's coordinates. The copy is read from the
/// states only at a restart, so rounding does not depend on where the run pauses.
class PreconditionedSampler final : public backend::Sampler, public backend::Resumable {
 public:
  PreconditionedSampler(backend::Device& device, const backend::Matrix& states, backend::Dynamics dynamics,
                        const ChainOptions& options, const Preconditioner& map);

  /// Takes another map of the same kind. A restart must follow.
  void replace(const Preconditioner& map);

  void advance(Index steps) override;
  void restart(Index step) override;
  void set_step_size(double step_size) override { inner_->set_step_size(step_size); }
  [[nodiscard]] Divergence divergence() override { return inner_->divergence(); }
  [[nodiscard]] double* accepted() override { return inner_->accepted(); }
  [[nodiscard]] std::vector<backend::ChainArray> carried() override;
  void resume(const backend::Progress& progress) override;

 private:
  backend::Matrix states_;
  backend::OwnedMatrix whitened_;
  Tables tables_;
  Whitening whitening_;
  PlacedAffine to_user_;
  PlacedAffine to_whitened_;
  std::unique_ptr<backend::Sampler> inner_;
};

}  // namespace mixula::model
