#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>

namespace mixula::gpu {

/// Throws CudaError, with a remedy where one is known.
void check(cudaError_t status, const char* call);

/// What keeps mixula from a machine's GPU, and what to do. `counting` is the status of cudaGetDeviceCount.
[[nodiscard]] std::optional<std::string> obstacle_from(cudaError_t counting, int architecture);

}  // namespace mixula::gpu
