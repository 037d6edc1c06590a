#pragma once

#include "backend/device.hpp"
#include "cpu/workers.hpp"

namespace mixula::cpu {

class CpuSampler final : public backend::Sampler {
 public:
  CpuSampler(Workers& workers, const backend::Matrix& states, backend::Functor potential, int scheme,
             const ChainOptions& options);

  void advance(Index steps) override;
  void restart(Index step) override;
  [[nodiscard]] Divergence divergence() override { return divergence_; }
  void energies(double* out) override;

 private:
  void walk(int steps);

  Workers* workers_;
  backend::Matrix states_;
  backend::Functor potential_;
  Task model_;
  WalkOrder order_;
  Divergence divergence_;
};

}  // namespace mixula::cpu
