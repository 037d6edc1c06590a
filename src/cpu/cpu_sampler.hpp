#pragma once

#include "backend/device.hpp"
#include "backend/resumable.hpp"
#include "cpu/potential_code.hpp"
#include "cpu/workers.hpp"

namespace mixula::cpu {

class CpuSampler final : public backend::Sampler, public backend::Resumable {
 public:
  CpuSampler(backend::Device& device, Workers& workers, const backend::Matrix& states,
             const backend::Dynamics& dynamics, const ChainOptions& options);

  void advance(Index steps) override;
  void restart(Index step) override;
  [[nodiscard]] Divergence divergence() override { return divergence_; }
  void set_step_size(double step_size) override { order_.rules.step_size = step_size; }
  [[nodiscard]] double* accepted() override {
    return scheme_.needs.may_reject ? accepted_.view().as<double>() : nullptr;
  }
  [[nodiscard]] std::vector<backend::ChainArray> carried() override {
    return backend::carried_by_scheme(states_, model_.second, accepted());
  }
  void resume(const backend::Progress& progress) override;

 private:
  void walk(int steps);

  Workers* workers_;
  backend::Matrix states_;
  backend::Matrix ensemble_;  ///< The extents of all chains, of which the states may be a range. They set the layout.
  PotentialCode potential_;
  backend::Functor scheme_;
  std::optional<Whitening> whitening_;
  Footprint footprint_;
  backend::OwnedMatrix second_;
  backend::OwnedMatrix accepted_;
  Task model_;
  WalkOrder order_;
  Divergence divergence_;
};

}  // namespace mixula::cpu
