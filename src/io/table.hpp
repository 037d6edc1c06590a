// One reader for reference samples, start files and regression data. docs/files.md lists what it accepts.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/column_choice.hpp"
#include "io/file_options.hpp"

namespace mixula::io {

/// A column that says something about the rows, and so may hold words and infinities.
struct Labels {
  std::vector<double> values;      ///< NaN for a word.
  std::vector<std::string> words;  ///< Empty if there are none; else one for each row.

  [[nodiscard]] std::string text(std::int64_t row) const;
};

struct Table {
  std::vector<std::string> names;  ///< Empty for a file without a header.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;        ///< Row-major, all finite.
  std::int64_t draws_per_chain = 1;  ///< Of a sample that is known to hold two or more chains of equal length.
  std::vector<Labels> labels{};
  std::vector<std::int64_t> part_rows{};  ///< Of an array's chains, or of files that were joined into one.
  std::vector<std::string> left_out{};    ///< From read_table, the named columns that were not read.
  bool lost_warm_up = false;              ///< Rows that Stan's comments mark as no draws were left out.
};

/// Throws InputError unless the values of such a table fit in memory.
void require_room_for_table(std::int64_t rows, std::int64_t columns);

/// Empty, with that capacity on huge pages, which spare a large table most of its page faults.
std::vector<double> room_for_values(std::int64_t count);

/// Adds the rows of a table with as many columns and labels.
void append_rows(Table& table, Table more);

/// The rows of every file that `path` names, with the columns that `labels` names as its labels. Throws InputError,
/// naming the file, and the line and column of a bad cell.
Table read_table(const std::filesystem::path& path, const Selection& selection = {}, const FileOptions& options = {},
                 const std::vector<std::string>& labels = {});

}  // namespace mixula::io
