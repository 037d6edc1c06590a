// Which GPU a call goes to. Each object keeps to the one that it was made on, whatever the caller's current device.
#pragma once

#include <cuda_runtime_api.h>

#include <mixula/kernels/launcher.hpp>

#include <cstdint>

namespace mixula::gpu {

/// Makes a device the thread's current one for as long as it lasts.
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

/// Null for no bytes.
[[nodiscard]] kernels::Memory allocate_on(int device, std::int64_t bytes);

/// Frees memory of any device, after that device's queued work.
cudaError_t free_where_allocated(void* memory) noexcept;

/// Throws InputError for states at which a kernel of the device would fault, and so spoil the whole CUDA context.
void require_reachable(const void* states, int device);

}  // namespace mixula::gpu
