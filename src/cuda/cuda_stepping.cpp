#include "cuda/cuda_stepping.hpp"

#include <cstdlib>
#include <string_view>
#include <utility>

#include "cuda/compiler.hpp"
#include "cuda/runtime.hpp"

namespace mixula::gpu {
namespace {

using backend::Functor;
using backend::Matrix;

bool ptx_is_forced() {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  return forced != nullptr && std::string_view(forced) == "1";
}

class CudaSampler final : public backend::Sampler {
 public:
  CudaSampler(const Matrix& states, Functor potential, Functor scheme, const ChainOptions& options, cudaStream_t stream)
      : states_(states.data),
        potential_(std::move(potential)),
        scheme_(std::move(scheme)),
        stream_(stream),
        launcher_(options, states.scalar_bytes, scheme_.needs, stream),
        compiled_(compile({states.scalar_bytes, launcher_.shape(), potential_.type_name, scheme_.type_name,
                           current_architecture(), ptx_is_forced()})) {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, compiled_.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "cudaLibraryLoadData");
    library_.reset(library);
    check(cudaLibraryGetKernel(&advance_, library, compiled_.advance_name.c_str()), "cudaLibraryGetKernel");
    check(cudaLibraryGetKernel(&energy_, library, compiled_.energy_name.c_str()), "cudaLibraryGetKernel");
  }

  // Queued kernels must end before their code is unloaded.
  ~CudaSampler() override { cudaStreamSynchronize(stream_); }

  void advance(Index steps) override {
    launcher_.advance(advance_, states_, potential_.value.get(), scheme_.value.get(), steps, stream_);
  }
  void restart(Index step) override { launcher_.restart(step, stream_); }
  double* accepted() override { return launcher_.accepted(); }
  Divergence divergence() override { return launcher_.divergence(stream_); }
  void energies(double* out) override { launcher_.energies(energy_, states_, potential_.value.get(), out, stream_); }

 private:
  void* states_;
  Functor potential_;
  Functor scheme_;
  cudaStream_t stream_;
  kernels::Launcher launcher_;
  CompiledKernels compiled_;
  Owner<cudaLibrary_t> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t advance_ = nullptr;
  cudaKernel_t energy_ = nullptr;
};

class CudaStepping final : public backend::Stepping {
 public:
  explicit CudaStepping(cudaStream_t stream) : stream_(stream) {}

  [[nodiscard]] double sampler_bytes(const Matrix& states, const Needs& needs) const override {
    return kernels::bytes_beside_states(states.columns, states.rows, states.scalar_bytes, needs);
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const Functor& potential, const Functor& scheme,
                                                 const ChainOptions& options) override {
    return std::make_unique<CudaSampler>(states, potential, scheme, options, stream_);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<backend::Stepping> make_stepping(cudaStream_t stream) { return std::make_unique<CudaStepping>(stream); }

}  // namespace mixula::gpu
