#include "cuda/cuda_device.hpp"

#include <utility>

#include "cuda/check.hpp"
#include "cuda/cuda_stepping.hpp"
#include "cuda/placement.hpp"
#include "cuda/runtime.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::Matrix;

class CudaDevice final : public backend::Device {
 public:
  explicit CudaDevice(Owner<cudaStream_t> stream)
      : stream_(std::move(stream)),
        ordinal_(device_of(stream_.get())),
        workspace_(*this),
        stepping_(make_stepping(stream_.get())) {}

  [[nodiscard]] std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal_), "cudaGetDeviceProperties");
    return properties.name;
  }

  [[nodiscard]] double free_bytes() const override {
    const DeviceScope scope(ordinal_);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return double(free);
  }

  backend::Buffer allocate(Index bytes) override {
    return {allocate_on(ordinal_, bytes).release(), [](void* memory) { free_where_allocated(memory); }};
  }

  void upload(void* to, const void* from_host, Index bytes) override {
    copy(to, from_host, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* to_host, const void* from, Index bytes) override {
    copy(to_host, from, bytes, cudaMemcpyDeviceToHost);
  }

  void fill_normal(const Matrix& out, Seed seed, Purpose purpose, Index first_chain) override {
    gpu::fill_normal(out, seed, purpose, first_chain, queue().stream);
  }
  void map(Index rows, Index columns, const backend::MapPass& pass) override {
    gpu::map(rows, columns, pass, queue().stream);
  }
  void sum_rows(Index rows, Index columns, const backend::RowSumPass& pass, const Matrix& out) override {
    gpu::sum_rows(rows, columns, pass, out, workspace_, queue().stream);
  }
  void sum_powers(const Matrix& x, double* out) override { gpu::sum_powers(x, out, workspace_, queue().stream); }
  void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out) override {
    gpu::project(x, centre, directions, out, queue().stream);
  }
  void sort_rows(const Matrix& keys, void* spare) override { gpu::sort_rows(keys, spare, workspace_, queue().stream); }
  void map_cloud(Index rows, Index columns, const backend::CloudPass& pass) override {
    gpu::map_cloud(rows, columns, pass, queue().stream);
  }
  void reduce_pairs(const Matrix& a, const Matrix& b, const backend::PairPass& pass, const Matrix& out) override {
    gpu::reduce_pairs(a, b, pass, out, workspace_, queue().stream);
  }
  void sum_products(const backend::Centred& x, const backend::RowBatches& batches, double* out) override {
    gpu::sum_products(x, batches, out, workspace_, queue().stream);
  }

  backend::Stepping& stepping() override { return *stepping_; }

 private:
  struct Queue {
    DeviceScope scope;
    cudaStream_t stream;
  };

  /// As an argument of a call, it makes this GPU the current one until the call returns.
  [[nodiscard]] Queue queue() const { return {DeviceScope(ordinal_), stream_.get()}; }

  void copy(void* to, const void* from, Index bytes, cudaMemcpyKind kind) {
    const DeviceScope scope(ordinal_);
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
  }

  Owner<cudaStream_t> stream_;
  int ordinal_;
  backend::Workspace workspace_;
  std::unique_ptr<backend::Stepping> stepping_;
};

}  // namespace

std::optional<std::string> why_unusable() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count == 0) return obstacle_from(cudaErrorNoDevice, 0);
  return obstacle_from(status, status == cudaSuccess ? current_architecture() : 0);
}

void choose(int number) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) check(cudaSetDevice(number % count), "cudaSetDevice");
}

int chosen() { return current_device(); }

std::unique_ptr<backend::Device> make_device() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return std::make_unique<CudaDevice>(Owner<cudaStream_t>(stream, cudaStreamDestroy));
}

std::unique_ptr<backend::Device> make_device_on(cudaStream_t stream) {
  return std::make_unique<CudaDevice>(Owner<cudaStream_t>(stream, [](cudaStream_t /*kept*/) { return cudaSuccess; }));
}

}  // namespace mixula::gpu
