#pragma once

#include <cuda_runtime_api.h>

#include "backend/stepping.hpp"

namespace mixula::gpu {

[[nodiscard]] std::unique_ptr<backend::Stepping> make_stepping(cudaStream_t stream);

}  // namespace mixula::gpu
