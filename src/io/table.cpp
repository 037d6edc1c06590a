#include "io/table.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <utility>

#include "input/host_memory.hpp"
#include "io/column_choice.hpp"
#include "io/mapped_file.hpp"
#include "io/npy.hpp"
#include "io/text_table.hpp"

namespace mixula::io {
namespace {

void refuse_other_formats(const MappedFile& file) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> signatures{{
      {"\xFF\xFE", "it is UTF-16 text; save it as UTF-8"},
      {"\xFE\xFF", "it is UTF-16 text; save it as UTF-8"},
      {"PK\x03\x04", "it is a zip archive, such as .xlsx or .npz; save the sheet as CSV, or the array with numpy.save"},
      {"\x1F\x8B", "it is compressed with gzip; unpack it first"},
  }};
  for (const auto& [signature, reason] : signatures) {
    if (file.bytes().starts_with(signature)) file.refuse(reason);
  }
  const std::string_view start = file.bytes().substr(0, 1024);
  if (start.substr(0, start.find_first_of("\r\n")).contains('\0')) {
    file.refuse("it is neither UTF-8 text nor a .npy file; save it as one of them");
  }
}

Table read_npy_table(const MappedFile& file, const Selection& selection) {
  const NpyReader array(file.path());
  std::vector<std::int64_t> chosen;
  try {
    require_host_memory(2 * sizeof(Column) * double(array.columns()), "listing its columns",
                        "write a row for each point");
    chosen = choose_columns(std::vector<Column>(array.columns()), selection);
    require_room_for_table(array.rows(), std::ssize(chosen));
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
  Table table{.names = {}, .rows = array.rows(), .columns = std::ssize(chosen), .values = {}};
  if (array.chains() > 1) table.draws_per_chain = table.rows / array.chains();
  table.values = room_for_values(table.rows * table.columns);
  constexpr std::int64_t values_at_once = std::int64_t{1} << 18;
  const std::int64_t rows_at_once = std::max<std::int64_t>(1, values_at_once / array.columns());
  for (std::int64_t first = 0; first < table.rows; first += rows_at_once) {
    const std::vector<double> block =
        array.read_rows(first, std::min(rows_at_once, table.rows - first), std::numeric_limits<double>::max(), chosen);
    table.values.append_range(block);
  }
  return table;
}

}  // namespace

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

Table read_table(const std::filesystem::path& file, const Selection& selection) {
  const MappedFile mapped(file);
  if (mapped.bytes().starts_with(npy_magic)) return read_npy_table(mapped, selection);
  refuse_other_formats(mapped);
  return read_text_table(mapped, selection);
}

}  // namespace mixula::io
