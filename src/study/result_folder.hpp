// Who may write in a folder of results, and which of its files must go when other results replace them.
#pragma once

#include <mixula/run.hpp>

#include <filesystem>
#include <optional>
#include <vector>

#include "io/open_file.hpp"

namespace mixula::study {

/// Keeps others out of the folder for as long as `lock` lasts, if the folder exists and is not held yet. Those who hold
/// it shared let each other in. Throws InputError if another is in it.
void hold_folder(std::optional<io::OpenFile>& lock, const std::filesystem::path& out,
                 io::OpenFile::Sharing sharing = io::OpenFile::Sharing::alone);

// These throw InputError if writing there would lose something, and touch nothing.

void require_unused(const std::filesystem::path& out, std::initializer_list<const char*> names, bool force);
/// For a spec whose results would take the place of a run's.
void require_inputs_elsewhere(const Spec& spec, const std::filesystem::path& out);
void check_folder_for_bench(const std::filesystem::path& out, bool force);
/// Returns the steps that a resumed run must measure besides its own, since the folder's results have them.
std::vector<std::int64_t> check_folder_for_run(const Spec& spec, const RunOptions& options);

// What these remove would pass for part of the new results.

void remove_run(const std::filesystem::path& out);
/// The sweep's journal stays, and can make them again.
void remove_sweep_tables(const std::filesystem::path& out);

}  // namespace mixula::study
