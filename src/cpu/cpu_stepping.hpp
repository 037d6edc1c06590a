#pragma once

#include "backend/device.hpp"
#include "cpu/workers.hpp"

namespace mixula::cpu {

[[nodiscard]] std::unique_ptr<backend::Stepping> make_stepping(backend::Device& device, Workers& workers);

}  // namespace mixula::cpu
