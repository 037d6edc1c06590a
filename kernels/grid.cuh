#pragma once

#include "backend/device.hpp"
#include "cuda/check.hpp"

namespace mixula::gpu {

inline constexpr int block_size = 256;

__device__ inline Index thread_number() { return Index{blockIdx.x} * block_size + threadIdx.x; }

/// Launches at least `threads` threads.
template <class Kernel, class... Arguments>
void launch(Kernel kernel, const char* name, Index threads, cudaStream_t stream, const Arguments&... arguments) {
  // Unlike cudaGetLastError, this status cannot be that of an earlier call by the program.
  const cudaLaunchConfig_t config{unsigned(backend::ceil_div(threads, block_size)), block_size, 0, stream, nullptr, 0};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), name);
}

}  // namespace mixula::gpu
