#include <mixula/error.hpp>

#include "cuda/cuda_device.hpp"
#include "cuda/phase.hpp"

namespace mixula::gpu {

std::optional<std::string> why_unusable() {
  return "this build has no CUDA back end: rebuild with nvcc from the CUDA 13 toolkit on PATH";
}

void choose(int /*number*/) {}

int chosen() { throw CudaError(*why_unusable()); }

std::unique_ptr<backend::Device> make_device() { throw CudaError(*why_unusable()); }

Phase::Phase(const char* /*name*/) {}
Phase::~Phase() = default;

}  // namespace mixula::gpu
