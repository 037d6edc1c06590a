#include "io/disk_cache.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>

#include "io/folder_lock.hpp"
#include "io/staged_file.hpp"

namespace mixula::io {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"MIXULA_CACHE_DIR", ""}, std::pair{"XDG_CACHE_HOME", "mixula"}, std::pair{"HOME", ".cache/mixula"}}) {
    const char* root = std::getenv(variable);
    if (root != nullptr && *root != '\0') return fs::path(root) / below;
  }
  return std::nullopt;
}

/// The whole key guards against a clash of file names, and the checksum against damage.
std::string header_of(const std::string& key, std::string_view payload) {
  boost::crc_32_type checksum;
  checksum.process_bytes(payload.data(), payload.size());
  return fmt::format("{}\n{:08x}\n", key, checksum.checksum());
}

std::optional<std::string> read_entry(const fs::path& file, const std::string& key) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  const std::size_t header_size = header_of(key, {}).size();
  if (entry.size() < header_size || !entry.starts_with(header_of(key, entry.substr(header_size)))) return std::nullopt;
  return std::string(entry.substr(header_size));
}

}  // namespace

std::string cached(const std::string& key, const std::function<std::string()>& make) {
  const std::optional<fs::path> folder = cache_folder();
  if (!folder) return make();
  const std::size_t hash = std::hash<std::string>()(key);
  const fs::path file = *folder / fmt::format("{:016x}.entry", hash);
  if (std::optional<std::string> stored = read_entry(file, key)) return *stored;

  std::error_code ignored;
  fs::create_directories(*folder, ignored);
  const FolderLock lock(*folder, std::int64_t(hash >> 2U), FolderLock::IfHeld::wait);
  if (std::optional<std::string> stored = read_entry(file, key)) return *stored;
  std::string payload = make();
  try {
    StagedFile entry(file);
    entry.write(header_of(key, payload));
    entry.write(payload);
    entry.commit();
  } catch (const std::system_error&) {
    // The run needs the payload, not the cache.
  }
  return payload;
}

}  // namespace mixula::io
