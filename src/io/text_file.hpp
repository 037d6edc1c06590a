#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace mixula::io {

inline constexpr std::size_t max_text_file_bytes = 256'000'000;

/// A file that a user writes, which may be a pipe, without its byte-order mark. Throws InputError, calling it `what`.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& file, std::string_view what);

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

}  // namespace mixula::io
