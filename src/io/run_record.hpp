// run.json
#pragma once

#include <mixula/run.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace mixula::io {

struct RunRecord {
  RunResult result;  ///< Without its measurements.
  std::string version;
  std::vector<std::string> coordinates{};
  std::vector<std::string> warnings{};
  std::string fingerprint{};
  std::string trajectory{};  ///< Its chains and thinning.
};

[[nodiscard]] std::string record_text(const RunResult& result, const Ensemble& ensemble, std::string_view trajectory);

/// Throws InputError, naming the file.
[[nodiscard]] RunRecord read_record(const std::filesystem::path& file);

}  // namespace mixula::io
