#include "cpu/cpu_stepping.hpp"

#include "cpu/cpu_sampler.hpp"

namespace mixula::cpu {
namespace {

using backend::Matrix;

class CpuEvaluator final : public backend::Evaluator {
 public:
  CpuEvaluator(Workers& workers, const Matrix& points, const backend::Functor& potential)
      : workers_(&workers), potential_(potential, workers.instruction_set(), points.scalar_bytes) {}

  void evaluate(const Matrix& points, double* energies, void* gradients) override {
    const Footprint footprint{{.vectors = 2}, potential_.structure()};
    const int lanes = workers_->lanes(points);
    workers_->for_each_task(points, {.second = gradients, .layout = layout_for(points, lanes, footprint)},
                            scratch_packs_for(points, footprint, lanes), sweeps_for(footprint),
                            [&](const Kernels& kernels, const Task& task, Index first) {
                              kernels.inspect(task, potential_.reference(nullptr), energies + first);
                            });
  }

 private:
  Workers* workers_;
  PotentialCode potential_;
};

class CpuStepping final : public backend::Stepping {
 public:
  CpuStepping(backend::Device& device, Workers& workers) : device_(&device), workers_(&workers) {}

  double sampler_bytes(const Matrix& states, const backend::Dynamics& dynamics) override {
    const Needs& needs = dynamics.scheme.needs;
    const PotentialCode potential(dynamics.potential, workers_->instruction_set(), states.scalar_bytes);
    const Footprint footprint{needs, potential.structure(), dynamics.whitening.has_value()};
    const int lanes = workers_->lanes(states);
    const double scratch = double(workers_->threads()) * double(scratch_packs_for(states, footprint, lanes)) * lanes;
    const double second = needs.keeps_second ? double(states.rows) * double(states.columns) : 0;
    return (scratch + second) * states.scalar_bytes + (needs.may_reject ? 8 * double(states.rows) : 0);
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const backend::Dynamics& dynamics,
                                                 const ChainOptions& options) override {
    return std::make_unique<CpuSampler>(*device_, *workers_, states, dynamics, options);
  }

  std::unique_ptr<backend::Evaluator> make_evaluator(const Matrix& points, const backend::Functor& potential) override {
    return std::make_unique<CpuEvaluator>(*workers_, points, potential);
  }

 private:
  backend::Device* device_;
  Workers* workers_;
};

}  // namespace

std::unique_ptr<backend::Stepping> make_stepping(backend::Device& device, Workers& workers) {
  return std::make_unique<CpuStepping>(device, workers);
}

}  // namespace mixula::cpu
