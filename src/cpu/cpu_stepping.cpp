#include "cpu/cpu_stepping.hpp"

#include "cpu/cpu_sampler.hpp"

namespace mixula::cpu {
namespace {

using backend::Matrix;

class CpuStepping final : public backend::Stepping {
 public:
  CpuStepping(backend::Device& device, Workers& workers) : device_(&device), workers_(&workers) {}

  [[nodiscard]] double sampler_bytes(const Matrix& states, const Needs& needs) const override {
    const int lanes = workers_->lanes(states);
    const double scratch =
        double(workers_->threads()) * double(scratch_packs_for(states, needs.vectors, lanes)) * lanes;
    const double second = needs.keeps_second ? double(states.rows) * double(states.columns) : 0;
    return (scratch + second) * states.scalar_bytes + (needs.may_reject ? 8 * double(states.rows) : 0);
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const backend::Functor& potential,
                                                 const backend::Functor& scheme, const ChainOptions& options) override {
    return std::make_unique<CpuSampler>(*device_, *workers_, states, potential, scheme, options);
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
