#pragma once

#include <cuda_runtime_api.h>

#include <mixula/error.hpp>

#include <string>

namespace mixula::gpu {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  // Left in place, it would be blamed on the next launch of this thread.
  cudaGetLastError();
  throw CudaError(std::string(call) + " failed: " + cudaGetErrorString(status) + " (" + cudaGetErrorName(status) + ")");
}

}  // namespace mixula::gpu
