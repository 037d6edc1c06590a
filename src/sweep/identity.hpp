// What makes a cell the same cell in another sweep, on another day.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// Digests of input files, each read once. A cell depends on what a file holds, not on where it is.
class FileDigests {
 public:
  [[nodiscard]] std::string of(const std::filesystem::path& file, bool is_code) const;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, std::string> known_;
};

struct Identity {
  std::string id;         ///< Changes with any setting that changes the results.
  std::string seed_text;  ///< Changes only with the law of the chains and the sweep's seed.
};

/// `own` is a sweep of one cell. Unless they are swept, the back end and the threads make no other cell.
[[nodiscard]] Identity identify(const Sweep& own, const std::optional<BiasGoal>& goal, const FileDigests& digests,
                                bool machine_is_swept);

/// Of 48 bits, so that a spreadsheet keeps its digits.
[[nodiscard]] std::uint64_t seed_of(const std::string& seed_text, std::int64_t replicate);

}  // namespace mixula::sweeping
