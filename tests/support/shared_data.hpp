#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace mixula::test {

/// A file of the public data sets that are kept outside the repository: under $MIXULA_SHARED_DATA, or else under
/// ../shared/data from the source root. Nothing if it is absent, and the test should then skip.
std::optional<std::filesystem::path> shared_data(const std::string& relative);

}  // namespace mixula::test
