#include "cuda/cuda_stepping.hpp"

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "backend/resumable.hpp"
#include "cuda/compiler.hpp"
#include "cuda/handles.hpp"
#include "cuda/launcher.hpp"
#include "cuda/placement.hpp"

namespace mixula::gpu {
namespace {

using backend::Dynamics;
using backend::Functor;
using backend::Matrix;

Card current_card() {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  return {architecture_of(current_device()), forced != nullptr && std::string_view(forced) == "1"};
}

Footprint footprint_of(const Dynamics& dynamics) {
  return {dynamics.scheme.needs, structure_of(dynamics.potential, current_card()), dynamics.whitening.has_value()};
}

ChainOptions for_rows(ChainOptions options, Index rows) {
  options.chains = rows;
  return options;
}

/// A potential as a kernel's argument. A user's header is built once, in device memory, and kernels get its address.
class KernelPotential {
 public:
  KernelPotential(Functor potential, const kernels::Allocator& memory, cudaStream_t stream)
      : potential_(std::move(potential)) {
    if (!potential_.recipe_length) return;
    const Index bytes = *potential_.recipe_length * Index{sizeof(double)};
    const backend::Buffer values = memory.allocate(bytes);
    built_ = memory.allocate(built_size_of(potential_, current_card()));
    address_ = built_.get();
    void* from = values.get();
    std::array<void*, 2> arguments{static_cast<void*>(&from), static_cast<void*>(&address_)};
    check(cudaMemcpyAsync(from, potential_.value.get(), bytes, cudaMemcpyHostToDevice, stream), "cudaMemcpyAsync");
    check(cudaLaunchKernel(loaded(builder_source(potential_, current_card())), dim3(1), dim3(1), arguments.data(), 0,
                           stream),
          "cudaLaunchKernel");
  }

  [[nodiscard]] const void* argument() const {
    return built_ ? static_cast<const void*>(&address_) : potential_.value.get();
  }

 private:
  Functor potential_;
  backend::Buffer built_;
  void* address_ = nullptr;
};

class CudaSampler final : public backend::Sampler, public backend::Resumable {
 public:
  CudaSampler(const Matrix& states, Dynamics dynamics, const ChainOptions& options, const kernels::Allocator& memory,
              cudaStream_t stream)
      : states_(states),
        dynamics_(std::move(dynamics)),
        stream_(stream),
        launcher_(for_rows(options, states.rows), states.scalar_bytes, footprint_of(dynamics_),
                  {dynamics_.potential.cost, dynamics_.whitening.value_or(Whitening{})}, memory, stream,
                  options.chains),
        potential_(dynamics_.potential, memory, stream),
        kernel_(loaded(advance_source(states.scalar_bytes, launcher_.shape(), dynamics_, current_card()))) {}

  void advance(Index steps) override {
    launcher_.advance(kernel_, states_.data, potential_.argument(), dynamics_.scheme.value.get(), steps, stream_);
  }
  void restart(Index step) override { launcher_.restart(step, stream_); }
  void set_step_size(double step_size) override { launcher_.set_step_size(step_size); }
  double* accepted() override { return launcher_.accepted(); }
  Divergence divergence() override { return launcher_.divergence(stream_); }
  std::vector<backend::ChainArray> carried() override {
    return backend::carried_by_scheme(states_, dynamics_.scheme.needs.keeps_second ? launcher_.second() : nullptr,
                                      accepted());
  }
  void resume(const backend::Progress& progress) override {
    launcher_.resume(progress.step, progress.opening_step, progress.first_diverged, stream_);
  }

 private:
  Matrix states_;
  Dynamics dynamics_;
  cudaStream_t stream_;
  Launcher launcher_;
  KernelPotential potential_;
  const void* kernel_;
};

class CudaEvaluator final : public backend::Evaluator {
 public:
  CudaEvaluator(const Matrix& points, const Functor& potential, const kernels::Allocator& memory, cudaStream_t stream)
      : potential_(potential, memory, stream),
        stream_(stream),
        grid_(points.columns, points.rows, points.scalar_bytes,
              {{.vectors = 2}, structure_of(potential, current_card())}, memory),
        kernel_(loaded(inspect_source(points.scalar_bytes, grid_.shape(), potential, current_card()))) {}

  void evaluate(const Matrix& points, double* energies, void* gradients) override {
    grid_.launch(kernel_, {points.data, gradients, nullptr, points.rows, 0, 0, int(points.columns), 0},
                 {static_cast<const void*>(&energies), potential_.argument()}, stream_);
  }

 private:
  KernelPotential potential_;
  cudaStream_t stream_;
  kernels::Grid grid_;
  const void* kernel_;
};

class CudaStepping final : public backend::Stepping {
 public:
  CudaStepping(kernels::Allocator memory, cudaStream_t stream) : memory_(std::move(memory)), stream_(stream) {}

  double sampler_bytes(const Matrix& states, const Dynamics& dynamics) override {
    const DeviceScope scope(memory_.device);
    return kernels::bytes_beside_states(states.columns, states.rows, states.scalar_bytes, footprint_of(dynamics));
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const Dynamics& dynamics,
                                                 const ChainOptions& options) override {
    const DeviceScope scope(memory_.device);
    return std::make_unique<CudaSampler>(states, dynamics, options, memory_, stream_);
  }

  std::unique_ptr<backend::Evaluator> make_evaluator(const Matrix& points, const Functor& potential) override {
    const DeviceScope scope(memory_.device);
    return std::make_unique<CudaEvaluator>(points, potential, memory_, stream_);
  }

 private:
  kernels::Allocator memory_;
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<backend::Stepping> make_stepping(const kernels::Allocator& memory, cudaStream_t stream) {
  return std::make_unique<CudaStepping>(memory, stream);
}

}  // namespace mixula::gpu
