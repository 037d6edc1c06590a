#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend/device.hpp"

/// A cudaStream_t points to one. A build without CUDA has no header that says so.
struct CUstream_st;

namespace mixula::gpu {

/// Why the CUDA back end cannot run here, with the remedy; nothing when it can.
[[nodiscard]] std::optional<std::string> why_unusable();

/// Makes a GPU the calling thread's current one, counting round those that are visible. Does nothing if there is none.
void choose(int number);

/// The number of the calling thread's current GPU.
[[nodiscard]] int chosen();

/// The calling thread's current GPU, with a stream of its own.
[[nodiscard]] std::unique_ptr<backend::Device> make_device();

/// The GPU of a stream that the caller keeps, with all work queued on it.
[[nodiscard]] std::unique_ptr<backend::Device> make_device_on(CUstream_st* stream);

}  // namespace mixula::gpu
