// Compressed files and archives, through libarchive.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/file_options.hpp"

namespace mixula::io {

/// The contents of a compressed file, or of the one member of an archive that is meant; nothing for any other file. The
/// InputError that it throws does not name the file.
[[nodiscard]] std::optional<std::string> unpack(std::string_view bytes, const FileOptions& options);

}  // namespace mixula::io
