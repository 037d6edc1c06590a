// Which GPU a call goes to. Each object keeps to the one that it was made on, whatever the caller's current device.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "backend/cost.hpp"
#include "cuda/grid.hpp"

namespace mixula::gpu {

/// Makes a device the thread's current one for as long as it lasts. The one before is put back only if the process has
/// a context on it, since putting it back would make one.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int device_;
  int before_;
};

/// A default stream is the current device's.
[[nodiscard]] int device_of(cudaStream_t stream);

[[nodiscard]] backend::Throughput throughput_of(int device);

/// Its memory may be used on any stream. Freeing it waits for the whole device.
[[nodiscard]] kernels::Allocator allocator_on(int device);

/// Its memory is taken and freed in the order of the stream, which it keeps alive. So no other stream has to wait.
[[nodiscard]] kernels::Allocator allocator_in_order_of(const std::shared_ptr<CUstream_st>& stream);

/// Throws InputError for states at which a kernel of the device would fault, and so spoil the whole CUDA context.
void require_reachable(const void* states, int device);

}  // namespace mixula::gpu
