#include "cuda/cuda_stepping.hpp"

#include <cstdlib>
#include <string_view>
#include <utility>

#include "backend/resumable.hpp"
#include "cuda/compiler.hpp"
#include "cuda/placement.hpp"
#include "cuda/runtime.hpp"

namespace mixula::gpu {
namespace {

using backend::Dynamics;
using backend::Functor;
using backend::Matrix;

Card current_card() {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  return {current_architecture(), forced != nullptr && std::string_view(forced) == "1"};
}

Footprint footprint_of(const Dynamics& dynamics) {
  return {dynamics.scheme.needs, structure_of(dynamics.potential, current_card()), dynamics.whitening.has_value()};
}

ChainOptions for_rows(ChainOptions options, Index rows) {
  options.chains = rows;
  return options;
}

class LoadedKernel {
 public:
  LoadedKernel(CompiledKernel compiled, cudaStream_t stream) : compiled_(std::move(compiled)), stream_(stream) {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, compiled_.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "cudaLibraryLoadData");
    library_.reset(library);
    check(cudaLibraryGetKernel(&kernel_, library, compiled_.name.c_str()), "cudaLibraryGetKernel");
  }
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;

  // Queued kernels must end before their code is unloaded.
  ~LoadedKernel() { cudaStreamSynchronize(stream_); }

  [[nodiscard]] const void* get() const { return kernel_; }

 private:
  CompiledKernel compiled_;
  cudaStream_t stream_;
  Owner<cudaLibrary_t> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t kernel_ = nullptr;
};

class CudaSampler final : public backend::Sampler, public backend::Resumable {
 public:
  CudaSampler(const Matrix& states, Dynamics dynamics, const ChainOptions& options, cudaStream_t stream)
      : states_(states),
        dynamics_(std::move(dynamics)),
        stream_(stream),
        launcher_(for_rows(options, states.rows), states.scalar_bytes, footprint_of(dynamics_), stream, options.chains),
        kernel_(compile_advance(states.scalar_bytes, launcher_.shape(), dynamics_, current_card()), stream) {}

  void advance(Index steps) override {
    launcher_.advance(kernel_.get(), states_.data, dynamics_.potential.value.get(), dynamics_.scheme.value.get(), steps,
                      stream_, dynamics_.whitening.value_or(Whitening{}));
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
  kernels::Launcher launcher_;
  LoadedKernel kernel_;
};

class CudaEvaluator final : public backend::Evaluator {
 public:
  CudaEvaluator(const Matrix& points, Functor potential, cudaStream_t stream)
      : potential_(std::move(potential)),
        stream_(stream),
        grid_(points.columns, points.rows, points.scalar_bytes,
              {{.vectors = 2}, structure_of(potential_, current_card())}, current_device()),
        kernel_(compile_inspect(points.scalar_bytes, grid_.shape(), potential_, current_card()), stream) {}

  void evaluate(const Matrix& points, double* energies, void* gradients) override {
    grid_.launch(kernel_.get(), {points.data, gradients, nullptr, points.rows, 0, 0, int(points.columns), 0},
                 {static_cast<const void*>(&energies), potential_.value.get()}, stream_);
  }

 private:
  Functor potential_;
  cudaStream_t stream_;
  kernels::Grid grid_;
  LoadedKernel kernel_;
};

class CudaStepping final : public backend::Stepping {
 public:
  explicit CudaStepping(cudaStream_t stream) : stream_(stream), device_(device_of(stream)) {}

  double sampler_bytes(const Matrix& states, const Dynamics& dynamics) override {
    const DeviceScope scope(device_);
    return kernels::bytes_beside_states(states.columns, states.rows, states.scalar_bytes, footprint_of(dynamics));
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const Dynamics& dynamics,
                                                 const ChainOptions& options) override {
    const DeviceScope scope(device_);
    return std::make_unique<CudaSampler>(states, dynamics, options, stream_);
  }

  std::unique_ptr<backend::Evaluator> make_evaluator(const Matrix& points, const Functor& potential) override {
    const DeviceScope scope(device_);
    return std::make_unique<CudaEvaluator>(points, potential, stream_);
  }

 private:
  cudaStream_t stream_;
  int device_;
};

}  // namespace

std::unique_ptr<backend::Stepping> make_stepping(cudaStream_t stream) { return std::make_unique<CudaStepping>(stream); }

}  // namespace mixula::gpu
