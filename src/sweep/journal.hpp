// cells.jsonl: a line for each finished replicate, added as it ends. Everything else in a sweep's folder follows from
// it.
#pragma once

#include <mixula/sweep_result.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <utility>

namespace mixula::sweeping {

inline constexpr const char* journal_name = "cells.jsonl";

/// By the cell's id and the replicate's number.
using Stored = std::map<std::pair<std::string, std::int64_t>, Replicate>;

[[nodiscard]] std::string journal_line(const std::string& cell_id, std::int64_t number, const Replicate& replicate);

/// A line that a crash cut short is passed over, and a later line replaces an earlier one. Throws InputError for lines
/// of a newer format.
[[nodiscard]] Stored read_journal(const std::filesystem::path& folder);

}  // namespace mixula::sweeping
