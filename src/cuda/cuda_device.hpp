#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend/device.hpp"

namespace mixula::gpu {

/// Why the CUDA back end cannot run here, with the remedy; nothing when it can.
[[nodiscard]] std::optional<std::string> why_unusable();

/// Makes a GPU the calling thread's current one, counting round those that are visible. Does nothing if there is none.
void choose(int number);

/// The number of the calling thread's current GPU.
[[nodiscard]] int chosen();

/// The calling thread's current GPU, with a stream of its own.
[[nodiscard]] std::unique_ptr<backend::Device> make_device();

}  // namespace mixula::gpu
