#include "io/data_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "input/host_memory.hpp"
#include "io/open_file.hpp"
#include "io/other_formats.hpp"
#include "io/text_number.hpp"
#include "io/text_table.hpp"
#include "io/unpack.hpp"

namespace mixula::io {

DataFile::DataFile(const std::filesystem::path& path, const FileOptions& options)
    : file_(std::make_shared<MappedFile>(path)) {
  if (std::optional<std::string> contents = checked([&] { return unpack(file_->bytes(), options); })) {
    file_->replace_with(std::move(*contents));
  }
  if (!file_->bytes().starts_with(npy_magic)) {
    checked([&] {
      refuse_other_formats(file_->bytes());
      sample_ = sample_text(file_->bytes());
      layout_ = find_layout(sample_, options);
    });
    if (options.axes.empty()) return;
    // Text that is given axes is a matrix, and is then read as one.
    const Table matrix = read(choose({}), {});
    checked([&] { require_room_for_table(matrix.rows, matrix.columns); });
    layout_ = {};
    file_->replace_with(npy_header(matrix.rows, matrix.columns, sizeof(double)).append(bytes_of(matrix.values)));
  }
  array_ = std::make_shared<NpyReader>(file_, options);
  checked([&] {
    require_host_memory(2 * sizeof(Column) * double(array_->columns()), "listing its columns",
                        "write a row for each point");
  });
  layout_.columns.resize(array_->columns());
}

std::vector<std::string> DataFile::names() const {
  std::vector<std::string> names;
  if (!layout_.named) return names;
  names.reserve(columns().size());
  for (const Column& column : columns()) names.push_back(column.name);
  return names;
}

std::vector<double> DataFile::first_values(std::int64_t column) const {
  std::vector<double> values;
  for (const Row& row : layout_.first_rows) {
    if (column < std::ssize(row.cells)) values.push_back(parse_number(row.cells[column].text).value_or(NAN));
  }
  return values;
}

Table DataFile::read(const std::vector<std::int64_t>& chosen, const std::vector<std::int64_t>& labelled) const {
  if (array_) return read_array(chosen, labelled);
  return checked([&] { return read_text_table(*file_, layout_, chosen, labelled); });
}

Table DataFile::read_array(const std::vector<std::int64_t>& chosen, const std::vector<std::int64_t>& labelled) const {
  Table table{.names = {}, .rows = array_->rows(), .columns = std::ssize(chosen), .values = {}};
  checked([&] { require_room_for_table(table.rows, table.columns + std::ssize(labelled)); });
  table.part_rows.assign(array_->chains(), table.rows / array_->chains());
  table.values = room_for_values(table.rows * table.columns);
  array_->for_each_block([&](const std::vector<double>& block) { table.values.append_range(block); }, chosen);
  for (const std::int64_t column : labelled) {
    table.labels.push_back({array_->read_rows(0, table.rows, INFINITY, std::array{column}), {}});
  }
  return table;
}

}  // namespace mixula::io
