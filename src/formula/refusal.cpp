#include "formula/refusal.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <bit>

namespace mixula::formula {
namespace {

constexpr std::size_t excerpt_bytes = 40;

int leading_ones(char byte) { return std::countl_one(static_cast<unsigned char>(byte)); }

/// Bytes in the UTF-8 character that starts `text`, or 0 if it is malformed.
std::size_t character_size(std::string_view text) {
  const std::size_t size = leading_ones(text[0]);
  if (size == 0) return 1;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  return std::ranges::all_of(text.substr(1, size - 1), [](char byte) { return leading_ones(byte) == 1; }) ? size : 0;
}

}  // namespace

std::string excerpt(std::string_view text) {
  std::string shown;
  while (!text.empty() && shown.size() < excerpt_bytes) {
    const std::size_t size = character_size(text);
    if (size == 0) {
      shown += '?';
    } else if (size == 1 && (text[0] < ' ' || text[0] == '\x7f')) {
      shown += ' ';
    } else {
      shown += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return text.empty() ? shown : shown + "...";
}

void refuse_at(std::string_view text, std::size_t offset, std::string_view reason) {
  // Bytes are columns here, since the first character outside ASCII is itself refused.
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const bool several_lines = text.find('\n') < text.find_last_not_of(" \t\r\n");
  const std::string line = several_lines ? fmt::format("line {}, ", 1 + std::ranges::count(before, '\n')) : "";
  const std::size_t first = std::max(line_start, offset - std::min(offset, excerpt_bytes / 2));
  const std::string_view around = text.substr(first, text.find('\n', offset) - first);
  throw InputError(fmt::format("formula, {}column {}, in \"{}{}\": {}", line, offset - line_start + 1,
                               first > line_start ? "..." : "", excerpt(around), reason));
}

void refuse(std::string_view text, std::string_view reason) {
  throw InputError(fmt::format("formula \"{}\": {}", excerpt(text), reason));
}

}  // namespace mixula::formula
