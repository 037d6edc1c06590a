#include "io/table.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cmath>
#include <memory>
#include <utility>

#include "input/host_memory.hpp"
#include "io/data_file.hpp"
#include "io/file_list.hpp"

namespace mixula::io {

std::string Labels::text(std::int64_t row) const {
  return std::isnan(values[row]) && !words.empty() ? words[row] : fmt::format("{}", values[row]);
}

void require_room_for_table(std::int64_t rows, std::int64_t columns) {
  require_host_memory(sizeof(double) * double(rows) * double(columns),
                      fmt::format("reading {} rows of {} columns", rows, columns),
                      "choose fewer columns, or thin the rows");
}

std::vector<double> room_for_values(std::int64_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  std::vector<double> values;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(double);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
  return values;
}

void append_rows(Table& table, Table more) {
  if (table.rows == 0) {
    table = std::move(more);
    return;
  }
  const std::int64_t rows = table.rows + more.rows;
  if (std::cmp_greater(rows * table.columns, table.values.capacity())) require_room_for_table(rows, table.columns);
  table.values.append_range(more.values);
  for (std::size_t j = 0; j < table.labels.size(); ++j) {
    Labels& labels = table.labels[j];
    labels.values.append_range(more.labels[j].values);
    if (labels.words.empty() && more.labels[j].words.empty()) continue;
    labels.words.resize(table.rows);
    labels.words.append_range(more.labels[j].words);
    labels.words.resize(rows);
  }
  table.part_rows.append_range(more.part_rows);
  table.lost_warm_up |= more.lost_warm_up;
  table.rows = rows;
}

Table read_table(const std::filesystem::path& path, const Selection& selection, const FileOptions& options,
                 const std::vector<std::string>& labels) {
  Table table;
  for (const std::filesystem::path& name : files_named(path)) {
    const DataFile file(name, options);
    const std::vector<std::int64_t> labelled = labels.empty() ? std::vector<std::int64_t>() : file.choose({labels});
    // A later file may have its columns in another order.
    const bool follows_names = table.rows > 0 && !table.names.empty() && selection.columns.empty();
    const std::vector<std::int64_t> chosen = file.choose(selection);
    Table part =
        file.read(follows_names && std::ssize(chosen) == table.columns ? file.choose({table.names}) : chosen, labelled);
    if (table.rows > 0 && (part.columns != table.columns || part.labels.size() != table.labels.size())) {
      file.refuse(fmt::format("it has {} columns, and the files before it have {}", part.columns, table.columns));
    }
    part.left_out = file.names();
    for (const std::vector<std::int64_t>* used : {&chosen, &labelled}) {
      for (std::size_t j = 0; j < used->size() && !part.names.empty(); ++j) part.left_out[(*used)[j]].clear();
    }
    std::erase(part.left_out, "");
    append_rows(table, std::move(part));
  }
  return table;
}

}  // namespace mixula::io
