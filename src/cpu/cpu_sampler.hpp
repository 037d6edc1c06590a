#pragma once

#include "backend/device.hpp"
#include "cpu/workers.hpp"

namespace mixula::cpu {

class CpuSampler final : public backend::Sampler {
 public:
  CpuSampler(backend::Device& device, Workers& workers, const backend::Matrix& states, backend::Functor potential,
             backend::Functor scheme, const ChainOptions& options);

  void advance(Index steps) override;
  void restart(Index step) override;
  [[nodiscard]] Divergence divergence() override { return divergence_; }
  void energies(double* out) override;
  [[nodiscard]] double* accepted() override {
    return scheme_.needs.may_reject ? accepted_.view().as<double>() : nullptr;
  }

 private:
  void walk(int steps);

  Workers* workers_;
  backend::Matrix states_;
  backend::Functor potential_;
  backend::Functor scheme_;
  backend::OwnedMatrix second_;
  backend::OwnedMatrix accepted_;
  Task model_;
  WalkOrder order_;
  Divergence divergence_;
};

}  // namespace mixula::cpu
