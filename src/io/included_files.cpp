#include "io/included_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <vector>

#include "io/checksum.hpp"

namespace mixula::io {
namespace {

/// The names in its #include lines. One that the preprocessor would skip does no harm.
std::vector<std::string_view> included_names(std::string_view code) {
  constexpr std::string_view directive = "include";
  std::vector<std::string_view> names;
  for (std::size_t hash = code.find('#'); hash != std::string_view::npos; hash = code.find('#')) {
    code.remove_prefix(std::min(code.find_first_not_of(" \t", hash + 1), code.size()));
    if (!code.starts_with(directive)) continue;
    const std::size_t start = code.find_first_of("\"<\n");
    if (start == std::string_view::npos) break;
    const std::size_t end = std::min(code.find_first_of("\">\n", start + 1), code.size());
    if (code[start] != '\n') names.push_back(code.substr(start + 1, end - start - 1));
    code.remove_prefix(start);
  }
  return names;
}

}  // namespace

std::string digest_of_includes(const std::filesystem::path& header) {
  std::error_code ignored;
  std::vector<std::filesystem::path> files{header};
  std::set<std::filesystem::path> seen{canonical(header, ignored)};
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const MappedFile file(files[i]);
    if (i > 0) sum = checksum(file.bytes(), sum);
    for (const std::string_view name : included_names(file.bytes())) {
      const std::filesystem::path path = file.path().parent_path() / name;
      if (is_regular_file(path, ignored) && seen.insert(canonical(path, ignored)).second) files.push_back(path);
    }
  }
  return files.size() > 1 ? fmt::format(", including files with checksum {:08x}", sum) : "";
}

}  // namespace mixula::io
