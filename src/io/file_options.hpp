#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace mixula::io {

/// What settles a file that could be read in two ways. SampleFile describes the members.
struct FileOptions {
  std::optional<bool> header{};
  std::string axes{};
  std::string member{};
  std::string prefix{};  ///< Of the options' names where the user sets them, as in `init.` or `--reference-`.

  [[nodiscard]] std::string name_of(std::string_view option) const {
    std::string name = prefix + std::string(option);
    if (name.starts_with("--")) std::ranges::replace(name, '_', '-');
    return name;
  }
};

}  // namespace mixula::io
