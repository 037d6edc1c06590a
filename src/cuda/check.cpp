#include "cuda/check.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <string_view>

namespace mixula::gpu {
namespace {

std::string_view remedy_for(cudaError_t status) {
  switch (status) {
    case cudaErrorNoDevice:
      return ": check CUDA_VISIBLE_DEVICES";
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return ": install driver 580 or newer";
    case cudaErrorSystemDriverMismatch:
      return ": restart the machine, so that the driver and its library match";
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorNoKernelImageForDevice:
      return ": update the driver, or rebuild with this card in CMAKE_CUDA_ARCHITECTURES";
    case cudaErrorDevicesUnavailable:
      return ": choose a free GPU with CUDA_VISIBLE_DEVICES";
    case cudaErrorMemoryAllocation:
      return ": use fewer chains, or a GPU with more free memory";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  // Left in place, it would be blamed on the next launch of this thread.
  cudaGetLastError();
  throw CudaError(fmt::format("{} failed: {} ({}){}", call, cudaGetErrorString(status), cudaGetErrorName(status),
                              remedy_for(status)));
}

std::optional<std::string> obstacle_from(cudaError_t counting, int architecture) {
  constexpr int oldest = 75;
  if (counting != cudaSuccess) {
    return fmt::format("no usable GPU ({}){}", cudaGetErrorName(counting), remedy_for(counting));
  }
  if (architecture >= oldest) return std::nullopt;
  return fmt::format("this GPU is sm_{}, and CUDA 13 starts at sm_{}: use a newer card", architecture, oldest);
}

}  // namespace mixula::gpu
