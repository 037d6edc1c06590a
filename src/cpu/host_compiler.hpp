#pragma once

#include <string>
#include <string_view>

namespace mixula::cpu {

/// The bytes of a shared library made from `source`, which may include the embedded headers. The compiler is the
/// program that MIXULA_CXX names, or c++; it is not run if the disk cache has the library. Throws InputError.
[[nodiscard]] std::string compile_library(const std::string& source, std::string_view instruction_set);

}  // namespace mixula::cpu
