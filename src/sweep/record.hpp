// A sweep's run.json: what was asked for, and which cells of the journal answer it.
#pragma once

#include <mixula/sweep.hpp>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace mixula::sweeping {

void write_record(const std::filesystem::path& folder, const Sweep& grid, const SweepResult& result);

[[nodiscard]] bool holds_sweep(const std::filesystem::path& folder);

/// Keys and their values, as text.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// The sweep's keys that are set, for showing.
[[nodiscard]] Settings settings_in(const std::filesystem::path& folder);

/// The cells with their finished replicates, not yet analysed. Throws InputError.
[[nodiscard]] SweepResult read_sweep(const std::filesystem::path& folder);

}  // namespace mixula::sweeping
