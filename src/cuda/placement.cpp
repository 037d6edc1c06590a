#include "cuda/placement.hpp"

#include <fmt/core.h>

#include "cuda/runtime.hpp"
#include "input/checks.hpp"

namespace mixula::gpu {

DeviceScope::DeviceScope(int device) : device_(device), before_(current_device()) {
  if (device_ != before_) check(cudaSetDevice(device_), "cudaSetDevice");
}

DeviceScope::~DeviceScope() {
  if (device_ != before_) cudaSetDevice(before_);
}

int device_of(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  int device = 0;
  check(cudaStreamGetDevice(stream, &device), "cudaStreamGetDevice");
  return device;
}

kernels::Memory allocate_on(int device, std::int64_t bytes) {
  const DeviceScope scope(device);
  void* memory = nullptr;
  if (bytes > 0) check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return {memory, free_where_allocated};
}

cudaError_t free_where_allocated(void* memory) noexcept try {
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, memory), "cudaPointerGetAttributes");
  const DeviceScope scope(place.device);
  return cudaFree(memory);
} catch (const std::exception&) {
  return cudaFree(memory);
}

void require_reachable(const void* states, int device) {
  require(states != nullptr, "states", "null", "must be in device or managed memory");
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, states), "cudaPointerGetAttributes");
  require(place.type != cudaMemoryTypeDevice || place.device == device, "states",
          fmt::format("memory of GPU {}", place.device),
          fmt::format("the stream belongs to GPU {}; allocate them there", device));
  if (place.type != cudaMemoryTypeUnregistered) return;
  int reads_host_memory = 0;
  check(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, device), "cudaDeviceGetAttribute");
  require(reads_host_memory != 0, "states", "host memory", "must be in device or managed memory");
}

}  // namespace mixula::gpu
