#pragma once

#include <memory>

#include "backend/device.hpp"

namespace mixula::cpu {

/// Zero threads means one a core.
[[nodiscard]] std::unique_ptr<backend::Device> make_device(int threads);

}  // namespace mixula::cpu
