// A path may stand for several files, as chains are saved.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mixula::io {

/// The path itself, if it exists. Otherwise its parts between commas, each with the shell's * ? and [ ] expanded in
/// sorted order. A part that matches nothing stays, so that opening it fails by name.
[[nodiscard]] std::vector<std::filesystem::path> files_named(const std::filesystem::path& path);

/// The same path or list, for one who is not in `folder`.
[[nodiscard]] std::string taken_from(const std::filesystem::path& folder, const std::string& path);

}  // namespace mixula::io
