// One reader for reference samples, start files and regression data. docs/files.md lists what it accepts.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace mixula::io {

struct Table {
  std::vector<std::string> names;  ///< Empty for a file without a header.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;        ///< Row-major, all finite.
  std::int64_t draws_per_chain = 1;  ///< Of an array of chains x draws x dim.
};

/// An entry is a column's name, the name of an array such as Stan's theta.1, theta.2, or a number counted from 0.
struct Selection {
  std::vector<std::string> columns{};  ///< In this order. Empty takes every column that is a coordinate.
  std::vector<std::string> except{};   ///< Left out when `columns` is empty, and then need not be numeric.
};

/// Throws InputError unless the values of such a table fit in memory.
void require_room_for_table(std::int64_t rows, std::int64_t columns);

/// Empty, with that capacity on huge pages, which spare a large table most of its page faults.
std::vector<double> room_for_values(std::int64_t count);

/// Throws InputError, naming the file, and the line and column of a bad cell.
Table read_table(const std::filesystem::path& file, const Selection& selection = {});

}  // namespace mixula::io
