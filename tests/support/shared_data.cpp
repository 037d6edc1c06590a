#include "support/shared_data.hpp"

#include <cstdlib>

namespace mixula::test {

std::optional<std::filesystem::path> shared_data(const std::string& relative) {
  namespace fs = std::filesystem;
  const fs::path source_root = fs::path(MIXULA_DEFAULT_TEST_DATA).parent_path().parent_path();
  const char* named = std::getenv("MIXULA_SHARED_DATA");
  const fs::path file = (named != nullptr ? fs::path(named) : source_root.parent_path() / "shared/data") / relative;
  std::error_code ignored;
  return fs::exists(file, ignored) ? std::optional(file) : std::nullopt;
}

}  // namespace mixula::test
