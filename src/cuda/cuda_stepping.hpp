#pragma once

#include <cuda_runtime_api.h>

#include "backend/stepping.hpp"
#include "cuda/grid.hpp"

namespace mixula::gpu {

[[nodiscard]] std::unique_ptr<backend::Stepping> make_stepping(const kernels::Allocator& memory, cudaStream_t stream);

}  // namespace mixula::gpu
