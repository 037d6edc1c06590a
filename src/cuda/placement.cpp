#include "cuda/placement.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "cuda/handles.hpp"
#include "input/checks.hpp"

namespace mixula::gpu {
namespace {

/// Only the driver can tell without making one. The runtime has loaded it by now, if there is one.
bool has_context(int device) {
  using GetState = int (*)(int device, unsigned* flags, int* is_active);
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  static const auto get_state =
      driver == nullptr ? nullptr : reinterpret_cast<GetState>(dlsym(driver, "cuDevicePrimaryCtxGetState"));
  unsigned flags = 0;
  int is_active = 0;
  return get_state == nullptr || get_state(device, &flags, &is_active) != 0 || is_active != 0;
}

/// For destructors, which have no one to tell of a failure.
template <class Release>
void release_on(int device, const Release& release) noexcept try {
  const DeviceScope scope(device);
  release();
} catch (const std::exception&) {
  release();
}

}  // namespace

DeviceScope::DeviceScope(int device) : device_(device), before_(current_device()) {
  if (device_ != before_) check(cudaSetDevice(device_), "cudaSetDevice");
}

DeviceScope::~DeviceScope() {
  if (device_ != before_ && has_context(before_)) cudaSetDevice(before_);
}

int device_of(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  int device = 0;
  check(cudaStreamGetDevice(stream, &device), "cudaStreamGetDevice");
  return device;
}

backend::Throughput throughput_of(int device) {
  return backend::throughput_of_card(attribute_of(device, cudaDevAttrMultiProcessorCount),
                                     attribute_of(device, cudaDevAttrSingleToDoublePrecisionPerfRatio));
}

kernels::Allocator allocator_on(int device) {
  return {device, [device](Index bytes) -> backend::Buffer {
            const DeviceScope scope(device);
            void* memory = nullptr;
            if (bytes > 0) check(cudaMalloc(&memory, bytes), "cudaMalloc");
            return {memory, [device](void* held) { release_on(device, [&] { cudaFree(held); }); }};
          }};
}

kernels::Allocator allocator_in_order_of(const std::shared_ptr<CUstream_st>& stream) {
  const int device = device_of(stream.get());
  // Some virtual GPUs have no pools.
  if (attribute_of(device, cudaDevAttrMemoryPoolsSupported) == 0) return allocator_on(device);
  return {device, [device, stream](Index bytes) -> backend::Buffer {
            const DeviceScope scope(device);
            void* memory = nullptr;
            if (bytes > 0) check(cudaMallocAsync(&memory, bytes, stream.get()), "cudaMallocAsync");
            return {memory,
                    [device, stream](void* held) { release_on(device, [&] { cudaFreeAsync(held, stream.get()); }); }};
          }};
}

void require_reachable(const void* states, int device) {
  require(states != nullptr, "states", "null", "must be in device or managed memory");
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, states), "cudaPointerGetAttributes");
  require(place.type != cudaMemoryTypeDevice || place.device == device, "states",
          fmt::format("memory of GPU {}", place.device),
          fmt::format("the stream belongs to GPU {}; allocate them there", device));
  if (place.type != cudaMemoryTypeUnregistered) return;
  require(attribute_of(device, cudaDevAttrPageableMemoryAccess) != 0, "states", "host memory",
          "must be in device or managed memory");
}

}  // namespace mixula::gpu
