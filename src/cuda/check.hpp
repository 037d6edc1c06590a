#pragma once

#include <cuda_runtime_api.h>

#include <mixula/error.hpp>

#include <string>

namespace mixula::gpu {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  throw CudaError(std::string(call) + " failed: " + cudaGetErrorString(status) + " (" + cudaGetErrorName(status) + ")");
}

}  // namespace mixula::gpu
