#include "io/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "io/decimal_marks.hpp"
#include "io/last_row.hpp"
#include "io/stan_csv.hpp"
#include "io/text_number.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::io {
namespace {

/// The rows that start in a stretch of the text. The last of them may run on past its end.
struct Chunk {
  const char* begin;
  const char* end;
  const char* last_row = nullptr;
  const char* last_row_end = nullptr;
  std::int64_t rows = 0;
  std::int64_t first_row = 0;
  DecimalMarks marks{};
};

std::vector<Chunk> cut_at_lines(std::string_view text) {
  constexpr std::size_t chunk_bytes = 4 << 20;
  std::vector<Chunk> chunks;
  while (!text.empty()) {
    const std::size_t least = std::min(chunk_bytes, text.size());
    const std::size_t size = least + line_length(text.substr(least));
    chunks.push_back({text.begin(), text.begin() + size});
    text.remove_prefix(size);
  }
  return chunks;
}

std::string fault_in(std::string_view cell) {
  if (cell.empty()) return "is empty; fill it in, delete the row or leave the column out";
  const auto holding = [&](std::string_view fault) { return fmt::format("holds {}, {}", excerpt(cell), fault); };
  if (parse_number(cell)) return holding("which is not finite; delete the row or leave the column out");
  if (cell.find_first_not_of("+-0123456789.,' \xC2\xA0\xE2\x80\xAF") == std::string_view::npos &&
      cell.find_first_of("+-", 1) == std::string_view::npos && cell.size() > 4) {
    return holding("which is not a plain number; write it without thousands separators");
  }
  return holding("which is not a number; mend it, delete a row that is not data, or leave the column out");
}

/// Counts the rows and then converts them, so that each value is written once, in its final place.
class RowReader {
 public:
  RowReader(const MappedFile& file, const TextLayout& layout, const std::vector<std::int64_t>& chosen)
      : file_(file), layout_(layout), width_(std::ssize(chosen)), slots_(layout.columns.size(), left_out) {
    for (std::int64_t slot = 0; slot < width_; ++slot) slots_[chosen[slot]] = slot;
  }

  [[nodiscard]] Table read(std::string_view text) const {
    std::vector<Chunk> chunks = cut_at_lines(text);
    Table table{.names = {}, .rows = count_rows(chunks), .columns = width_, .values = {}};
    require_room_for_table(table.rows, width_);
    table.values = room_for_values(table.rows * width_);
    table.values.resize(table.rows * width_);
    convert_rows(chunks, table.values.data());

    DecimalMarks marks;
    const char* last_row = nullptr;
    for (const Chunk& chunk : chunks) {
      marks.merge(chunk.marks);
      if (chunk.rows > 0) last_row = chunk.last_row;
    }
    marks.require_clear(layout_);
    check_last_row({last_row, text.end()}, layout_, table);
    return table;
  }

 private:
  static constexpr std::int64_t left_out = -1;

  [[nodiscard]] TextCursor cursor_at(const Chunk& chunk) const {
    return {{chunk.begin, file_.bytes().end()}, layout_.dialect};
  }

  void count(Chunk& chunk) const {
    chunk.rows = 0;
    for (TextCursor cursor = cursor_at(chunk); cursor.start_row() && cursor.position() < chunk.end; ++chunk.rows) {
      chunk.last_row = cursor.position();
      cursor.skip_row();
      chunk.last_row_end = cursor.position();
    }
    file_.release({chunk.begin, chunk.end});
  }

  std::int64_t count_rows(std::vector<Chunk>& chunks) const {
    for_each_index(chunks.size(), threads_for(0), [&](std::size_t i) { count(chunks[i]); });

    std::int64_t rows = 0;
    const char* reached = chunks[0].begin;
    for (Chunk& chunk : chunks) {
      // The cut fell on a line break within quotes, so this chunk was counted from the middle of a cell.
      if (reached > chunk.begin) {
        chunk.begin = reached;
        chunk.end = std::max(chunk.end, reached);
        count(chunk);
      }
      if (chunk.rows > 0) reached = chunk.last_row_end;
      chunk.first_row = rows;
      rows += chunk.rows;
    }
    return rows;
  }

  void convert_rows(std::vector<Chunk>& chunks, double* values) const {
    for_each_index(chunks.size(), threads_for(0), [&](std::size_t i) {
      Chunk& chunk = chunks[i];
      TextCursor cursor = cursor_at(chunk);
      for (std::int64_t row = chunk.first_row; row < chunk.first_row + chunk.rows; ++row) {
        convert_row(cursor, values + row * width_, chunk.marks);
      }
      file_.release({chunk.begin, chunk.end});
    });
  }

  void convert_row(TextCursor& cursor, double* row, DecimalMarks& marks) const {
    cursor.start_row();
    const char* start = cursor.position();
    std::size_t column = 0;
    for (; cursor.in_row(); ++column) {
      const std::int64_t slot = column < slots_.size() ? slots_[column] : left_out;
      if (slot != left_out) {
        if (const std::string_view number = cursor.take_plain_number(row[slot]); !number.empty()) {
          marks.note_plain(number, column);
          continue;
        }
      }
      const Cell cell = cursor.take_cell();
      if (cell.unclosed || (column >= slots_.size() && !cell.text.empty())) refuse_row(start, column);
      if (slot == left_out) continue;
      row[slot] = parse_number(cell.text).value_or(NAN);
      if (!std::isfinite(row[slot])) refuse_row(start, column);
      marks.note(cell.text, column);
    }
    if (column < slots_.size() || column > layout_.most_cells) refuse_row(start, column);
  }

  /// A wrong number of cells is reported before the bad cell at `column`, since it is the likelier cause.
  [[noreturn]] void refuse_row(const char* start, std::size_t column) const {
    const std::vector<Cell> cells = TextCursor({start, file_.bytes().end()}, layout_.dialect).take_row().value().cells;
    if (cells.back().unclosed) {
      throw TextError(cells.back().text.data(),
                      fmt::format("{} opens a quote that does not close at the end of a cell; close it, and double "
                                  "each quote within",
                                  layout_.column_label(cells.size() - 1)));
    }
    const std::string counts = fmt::format("the row has {} cell{} and the table has {}", cells.size(),
                                           cells.size() == 1 ? "" : "s", slots_.size());
    if (cells.size() < slots_.size()) {
      throw TextError(
          start, fmt::format("{}, so {} is missing from {}; complete or delete the row, or put '# ' before "
                             "a note",
                             counts, layout_.column_label(cells.size()), excerpt({start, cells.back().text.end()})));
    }
    if (column >= slots_.size() || cells.size() > layout_.most_cells) {
      throw TextError(start, fmt::format("{}; remove the extra cells and any thousands separators, quote text that "
                                         "holds the delimiter, or put '# ' before a note",
                                         counts));
    }
    const std::string_view cell = cells[column].text;
    throw TextError(cell.data(), fmt::format("{} {}", layout_.column_label(column), fault_in(cell)));
  }

  const MappedFile& file_;
  const TextLayout& layout_;
  std::int64_t width_;
  std::vector<std::int64_t> slots_;  ///< Where each of the file's columns goes in a row of the result.
};

}  // namespace

Table read_text_table(const MappedFile& file, const Selection& selection) {
  const std::string_view text = file.bytes();
  try {
    const TextSample sample = sample_text(text);
    const TextLayout layout = find_layout(sample);
    const std::vector<std::int64_t> chosen = choose_columns(layout.columns, selection);
    Table table = RowReader(file, layout, chosen).read(rows_to_read(text, layout));
    if (layout.named) {
      for (const std::int64_t column : chosen) table.names.push_back(layout.columns[column].name);
    }
    return table;
  } catch (const TextError& error) {
    file.refuse(fmt::format("line {}: {}", line_number(text, error.where), error.what()));
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

}  // namespace mixula::io
