// Who may write in a folder of results, and which of its files must go when other results replace them.
#pragma once

#include <mixula/run.hpp>

#include <filesystem>
#include <optional>
#include <vector>

#include "io/folder_lock.hpp"

namespace mixula::study {

/// Keeps others out of the folder, or of a shard's part of it, for as long as `lock` lasts, if the folder exists and is
/// not held yet. Throws InputError if another is in it.
void hold_folder(std::optional<io::FolderLock>& lock, const std::filesystem::path& out,
                 std::int64_t part = io::FolderLock::whole);

// These throw InputError if writing there would lose something, and touch nothing.

void require_unused(const std::filesystem::path& out, std::initializer_list<const char*> names, bool force);
/// For a spec whose results would take the place of a run's.
void require_inputs_elsewhere(const Spec& spec, const std::filesystem::path& out);
void check_folder_for_bench(const std::filesystem::path& out, bool force);
/// What a resumed run takes over from the folder's results.
struct EarlierRun {
  std::vector<std::int64_t> measured_steps{};
  std::optional<Spec> spec{};  ///< With what was chosen for it.
};

/// What the file unfinished_name holds for this run.
[[nodiscard]] std::string identity_of_run(const Spec& spec, const RunOptions& options);
/// Whether the folder holds a run of these keys.
[[nodiscard]] bool holds_run_of(const Spec& spec, const std::filesystem::path& out);
EarlierRun check_folder_for_run(const Spec& spec, const RunOptions& options);

// What these remove would pass for part of the new results.

void remove_run(const std::filesystem::path& out);
/// The sweep's journal stays, and can make them again.
void remove_sweep_tables(const std::filesystem::path& out);

}  // namespace mixula::study
