#include "cuda/cuda_device.hpp"

#include <fmt/core.h>

#include "cuda/check.hpp"
#include "cuda/cuda_stepping.hpp"
#include "cuda/runtime.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::Matrix;

class CudaDevice final : public backend::Device {
 public:
  CudaDevice() : workspace_(*this) {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    stream_.reset(created);
    stepping_ = make_stepping(created);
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
  void map_cloud(Index rows, Index columns, const backend::CloudPass& pass) override {
    gpu::map_cloud(rows, columns, pass, stream_.get());
  }
  void reduce_pairs(const Matrix& a, const Matrix& b, const backend::PairPass& pass, const Matrix& out) override {
    gpu::reduce_pairs(a, b, pass, out, workspace_, stream_.get());
  }
  void sum_products(const backend::Centred& a, const backend::Centred& b, double* out) override {
    gpu::sum_products(a, b, out, workspace_, stream_.get());
  }

  backend::Stepping& stepping() override { return *stepping_; }

 private:
  void copy(void* to, const void* from, Index bytes, cudaMemcpyKind kind) {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
  }

  Owner<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  backend::Workspace workspace_;
  std::unique_ptr<backend::Stepping> stepping_;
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

void choose(int number) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) check(cudaSetDevice(number % count), "cudaSetDevice");
}

int chosen() { return current_device(); }

std::unique_ptr<backend::Device> make_device() { return std::make_unique<CudaDevice>(); }

}  // namespace mixula::gpu
