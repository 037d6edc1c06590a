#pragma once

#include <mixula/sweep.hpp>

#include <cstdio>
#include <memory>
#include <optional>

#include "io/folder_lock.hpp"
#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// Where a replicate's final states go.
[[nodiscard]] std::filesystem::path samples_file(const std::filesystem::path& out, const std::string& cell_id,
                                                 std::int64_t number);

/// Gives the plan's cells the replicates that options.out holds for them. Returns whether it holds others too, which
/// without `force` is an InputError. Touches nothing.
bool adopt_stored(const SweepOptions& options, Plan& plan);

/// A sweep's folder, held for as long as this lasts against other processes, except that shards share it.
class Folder {
 public:
  /// Adopts what is stored, and with `force` discards the rest. Throws InputError.
  Folder(const SweepOptions& options, Plan& plan);

  /// Once this returns, the replicate outlives the process.
  void keep(const Cell& cell, std::int64_t number, const Replicate& replicate);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void append(const std::string& text);

  std::filesystem::path path_;
  std::optional<io::FolderLock> lock_;
  File journal_{nullptr, std::fclose};
};

}  // namespace mixula::sweeping
