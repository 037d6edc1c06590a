// cells.jsonl: a line for each finished replicate, added as it ends. Everything else in a sweep's folder follows from
// it.
#pragma once

#include <mixula/sweep_result.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/result_files.hpp"

namespace mixula::sweeping {

using io::journal_name;

/// By the cell's id and the replicate's number.
using Stored = std::map<std::pair<std::string, std::int64_t>, Replicate>;

[[nodiscard]] std::string journal_line(const std::string& cell_id, std::int64_t number, const Replicate& replicate);

/// The replicate of one such line.
[[nodiscard]] Replicate replicate_in(std::string_view line);

/// Each shard has a journal of its own, so that no two processes write to one file.
[[nodiscard]] std::string journal_name_of(int shard, int shards);

/// The folder's journals, by name.
[[nodiscard]] std::vector<std::filesystem::path> journals_in(const std::filesystem::path& folder);

/// Reads all of them. A line that a crash cut short is passed over, and a replicate that was run again for more steps
/// replaces the shorter one. Throws InputError for lines of a newer format.
[[nodiscard]] Stored read_journal(const std::filesystem::path& folder);

}  // namespace mixula::sweeping
