#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend/device.hpp"

namespace mixula::gpu {

/// Why the CUDA back end cannot run here, with the remedy; nothing when it can.
[[nodiscard]] std::optional<std::string> why_unusable();

/// The calling thread's current GPU, with a stream of its own.
[[nodiscard]] std::unique_ptr<backend::Device> make_device();

}  // namespace mixula::gpu
