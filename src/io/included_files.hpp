#pragma once

#include <filesystem>
#include <string>

namespace mixula::io {

/// A clause with the checksum of the files that a C++ header includes, directly or not, by an absolute path or one from
/// the including file. Empty if there are none. Throws InputError.
[[nodiscard]] std::string digest_of_includes(const std::filesystem::path& header);

}  // namespace mixula::io
