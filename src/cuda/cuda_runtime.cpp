// The entry to the CUDA library.
#include <nvtx3/nvToolsExt.h>

#include "cuda/cuda_device.hpp"
#include "cuda/handles.hpp"
#include "cuda/launcher.hpp"
#include "cuda/placement.hpp"

namespace mixula::gpu {
namespace {

class CudaRuntime final : public Runtime {
 public:
  [[nodiscard]] std::optional<std::string> why_unusable(std::optional<int> number) const override {
    int visible = 0;
    const cudaError_t status = cudaGetDeviceCount(&visible);
    if (status != cudaSuccess || visible == 0)
      return obstacle_from(status != cudaSuccess ? status : cudaErrorNoDevice, 0);
    return obstacle_from(status, architecture_of(number ? *number % visible : current_device()));
  }

  [[nodiscard]] int count() const override {
    int visible = 0;
    check(cudaGetDeviceCount(&visible), "cudaGetDeviceCount");
    return visible;
  }

  [[nodiscard]] int current() const override { return current_device(); }
  [[nodiscard]] std::string uuid(int number) const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, number), "cudaGetDeviceProperties");
    return {properties.uuid.bytes, sizeof properties.uuid.bytes};
  }
  [[nodiscard]] backend::Throughput throughput(int number) const override { return throughput_of(number); }
  void make_current(int number) const override { check(cudaSetDevice(number), "cudaSetDevice"); }

  [[nodiscard]] std::unique_ptr<StreamDevice> make_device() const override {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    // The wait gives what was freed on the stream back to the card.
    return make_stream_device({stream, [](cudaStream_t own) {
                                 cudaStreamSynchronize(own);
                                 cudaStreamDestroy(own);
                               }});
  }

  [[nodiscard]] std::unique_ptr<StreamDevice> make_device_on(cudaStream_t stream) const override {
    return make_stream_device({stream, [](cudaStream_t /*kept*/) {}});
  }

  [[nodiscard]] std::unique_ptr<kernels::Launcher> make_launcher(const ChainOptions& options, int scalar_bytes,
                                                                 const Footprint& footprint,
                                                                 cudaStream_t stream) const override {
    return std::make_unique<Launcher>(options, scalar_bytes, footprint,
                                      PotentialTraits{backend::cost_of_unknown(options.dim, footprint.coupled())},
                                      allocator_on(device_of(stream)), stream);
  }

  void open_range(const char* name) const override { nvtxRangePushA(name); }
  void close_range() const override { nvtxRangePop(); }
};

}  // namespace
}  // namespace mixula::gpu

const mixula::gpu::Runtime* mixula_cuda_runtime() {
  // Never destroyed, since a program's own static objects may use it to the end.
  static const auto* const runtime = new mixula::gpu::CudaRuntime;
  return runtime;
}
