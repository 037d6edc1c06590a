#include "io/text_file.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace mixula::io {

std::string read_text_file(const std::filesystem::path& file, std::string_view what) {
  const auto refusal = [&](std::string_view reason) {
    return InputError(fmt::format("cannot read {} {}: {}", what, file.string(), reason));
  };
  std::error_code has_no_size;
  if (std::filesystem::is_directory(file, has_no_size)) throw refusal("it is a folder");
  const std::string limit = fmt::format("the limit is {} MB", max_text_file_bytes / 1'000'000);
  const std::uintmax_t size = std::filesystem::file_size(file, has_no_size);
  if (!has_no_size && size > max_text_file_bytes) {
    throw refusal(fmt::format("it has {:.0f} MB, and {}", double(size) / 1e6, limit));
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw refusal(std::generic_category().message(errno));
  std::string text;
  std::array<char, 1 << 16> piece{};
  while (stream.read(piece.data(), piece.size()).gcount() > 0) {
    text.append(piece.data(), stream.gcount());
    if (text.size() > max_text_file_bytes) throw refusal("it does not end, and " + limit);
  }
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace mixula::io
