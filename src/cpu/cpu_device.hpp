#pragma once

#include <memory>

#include "backend/device.hpp"

namespace mixula::cpu {

/// Zero threads means one a core.
[[nodiscard]] std::unique_ptr<backend::Device> make_device(int threads);

/// What this process could still allocate, within its control group's limit.
[[nodiscard]] double free_host_bytes();

}  // namespace mixula::cpu
