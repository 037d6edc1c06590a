#pragma once

#include <memory>

#include "gpu/runtime.hpp"

namespace mixula::gpu {

/// The stream's GPU, with all work queued on it.
[[nodiscard]] std::unique_ptr<StreamDevice> make_stream_device(std::shared_ptr<CUstream_st> stream);

}  // namespace mixula::gpu
