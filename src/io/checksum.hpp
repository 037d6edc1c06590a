#pragma once

#include <cstdint>
#include <string_view>

#include "io/mapped_file.hpp"

namespace mixula::io {

/// CRC-32C. `before` is that of the bytes that lead up to these.
[[nodiscard]] std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

/// The same for a part of a file, of which little is in memory at a time.
[[nodiscard]] std::uint32_t checksum(const MappedFile& file, std::string_view part);

}  // namespace mixula::io
