#include "cuda/cuda_device.hpp"

#include <utility>

#include "cuda/check.hpp"
#include "cuda/cuda_stepping.hpp"
#include "cuda/handles.hpp"
#include "cuda/placement.hpp"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::Matrix;

class CudaDevice final : public StreamDevice {
 public:
  explicit CudaDevice(std::shared_ptr<CUstream_st> stream)
      : stream_(std::move(stream)),
        memory_(allocator_in_order_of(stream_)),
        workspace_(*this),
        stepping_(make_stepping(memory_, stream_.get())) {}

  [[nodiscard]] std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, memory_.device), "cudaGetDeviceProperties");
    return properties.name;
  }

  [[nodiscard]] double free_bytes() const override {
    const DeviceScope scope(memory_.device);
    // What was freed goes back from the pool to the card only at a wait.
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return double(free);
  }

  backend::Buffer allocate(Index bytes) override { return memory_.allocate(bytes); }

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

  void require_reachable(const void* states) const override {
    const DeviceScope scope(memory_.device);
    gpu::require_reachable(states, memory_.device);
  }
  void launch(const void* kernel, Index threads, void** arguments) override {
    constexpr int block_size = 128;
    check(cudaLaunchKernel(kernel, dim3(unsigned(backend::ceil_div(threads, block_size))), dim3(block_size), arguments,
                           0, queue().stream),
          "cudaLaunchKernel");
  }

 private:
  struct Queue {
    DeviceScope scope;
    cudaStream_t stream;
  };

  /// As an argument of a call, it makes this GPU the current one until the call returns.
  [[nodiscard]] Queue queue() const { return {DeviceScope(memory_.device), stream_.get()}; }

  void copy(void* to, const void* from, Index bytes, cudaMemcpyKind kind) {
    const DeviceScope scope(memory_.device);
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
  }

  std::shared_ptr<CUstream_st> stream_;
  kernels::Allocator memory_;
  backend::Workspace workspace_;
  std::unique_ptr<backend::Stepping> stepping_;
};

}  // namespace

std::unique_ptr<StreamDevice> make_stream_device(std::shared_ptr<CUstream_st> stream) {
  return std::make_unique<CudaDevice>(std::move(stream));
}

}  // namespace mixula::gpu
