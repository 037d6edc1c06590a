#include "cuda/cuda_device.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <type_traits>
#include <utility>

#include "cuda/check.hpp"
#include "cuda/compiler.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::Functor;
using backend::Matrix;

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

int current_architecture() {
  const auto attribute = [](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, current_device()), "cudaDeviceGetAttribute");
    return value;
  };
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
}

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

class CudaDevice final : public backend::Device {
 public:
  CudaDevice() : workspace_(*this) {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    stream_.reset(created);
  }

  [[nodiscard]] std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, current_device()), "cudaGetDeviceProperties");
    return properties.name;
  }

  [[nodiscard]] double free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return double(free);
  }

  backend::Buffer allocate(Index bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "cudaMalloc");
    return {memory, [](void* allocated) { cudaFree(allocated); }};
  }

  void upload(void* to, const void* from_host, Index bytes) override {
    copy(to, from_host, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* to_host, const void* from, Index bytes) override {
    copy(to_host, from, bytes, cudaMemcpyDeviceToHost);
  }

  void fill_normal(const Matrix& out, Seed seed, Purpose purpose, Index first_chain) override {
    gpu::fill_normal(out, seed, purpose, first_chain, stream_.get());
  }
  void map(Index rows, Index columns, const backend::MapPass& pass) override {
    gpu::map(rows, columns, pass, stream_.get());
  }
  void sum_rows(Index rows, Index columns, const backend::RowSumPass& pass, const Matrix& out) override {
    gpu::sum_rows(rows, columns, pass, out, workspace_, stream_.get());
  }
  void sum_powers(const Matrix& x, double* out) override { gpu::sum_powers(x, out, workspace_, stream_.get()); }
  void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out) override {
    gpu::project(x, centre, directions, out, stream_.get());
  }
  void sort_rows(const Matrix& keys, void* spare) override { gpu::sort_rows(keys, spare, workspace_, stream_.get()); }

  [[nodiscard]] double sampler_bytes(const Matrix& states, const Needs& needs) const override {
    return kernels::bytes_beside_states(states.columns, states.rows, states.scalar_bytes, needs);
  }

  std::unique_ptr<backend::Sampler> make_sampler(const Matrix& states, const Functor& potential, const Functor& scheme,
                                                 const ChainOptions& options) override {
    return std::make_unique<CudaSampler>(states, potential, scheme, options, stream_.get());
  }

 private:
  void copy(void* to, const void* from, Index bytes, cudaMemcpyKind kind) {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
  }

  Owner<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  backend::Workspace workspace_;
};

}  // namespace

std::optional<std::string> why_unusable() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    return "no GPU is visible: check CUDA_VISIBLE_DEVICES";
  }
  if (status != cudaSuccess) {
    return fmt::format("no usable GPU ({}): install driver 580 or newer", cudaGetErrorName(status));
  }
  constexpr int oldest = 75;
  if (const int architecture = current_architecture(); architecture < oldest) {
    return fmt::format("this GPU is sm_{}, and CUDA 13 starts at sm_{}: use a newer card", architecture, oldest);
  }
  return std::nullopt;
}

std::unique_ptr<backend::Device> make_device() { return std::make_unique<CudaDevice>(); }

}  // namespace mixula::gpu
