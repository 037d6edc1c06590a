#include "io/file_list.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <memory>
#include <ranges>
#include <span>
#include <system_error>

namespace mixula::io {
namespace {

std::vector<std::string> parts_of(const std::filesystem::path& folder, const std::string& path) {
  std::error_code ignored;
  if (path.empty() || exists(folder / path, ignored)) return {(folder / path).string()};
  std::vector<std::string> parts;
  for (const auto part : std::views::split(path, ',')) parts.push_back((folder / std::string_view(part)).string());
  return parts;
}

}  // namespace

std::vector<std::filesystem::path> files_named(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  for (const std::string& part : parts_of({}, path.string())) {
    std::error_code ignored;
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of ~ is unsafe, and that is not asked for.
    if (std::filesystem::exists(part, ignored) || glob(part.c_str(), 0, nullptr, &found) != 0) {
      files.emplace_back(part);
    } else {
      files.append_range(std::span(found.gl_pathv, found.gl_pathc));
    }
  }
  return files;
}

std::string taken_from(const std::filesystem::path& folder, const std::string& path) {
  return fmt::format("{}", fmt::join(parts_of(folder, path), ","));
}

}  // namespace mixula::io
