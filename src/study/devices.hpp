#pragma once

#include <mixula/spec.hpp>

#include <memory>

#include "backend/device.hpp"

namespace mixula {

/// Also settles an automatic back end. Throws InputError if the spec asks for a GPU that cannot be used.
[[nodiscard]] std::unique_ptr<backend::Device> open_device(Spec& spec);

}  // namespace mixula
