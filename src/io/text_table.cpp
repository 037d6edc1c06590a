#include "io/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/decimal_marks.hpp"
#include "io/last_row.hpp"
#include "io/stan_csv.hpp"
#include "io/text_number.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::io {
namespace {

struct Word {
  std::int64_t label;
  std::int64_t row;
  std::string_view text;
};

/// The rows that start in a stretch of the text. The last of them may run on past its end.
struct Chunk {
  const char* begin;
  const char* end;
  const char* last_row = nullptr;
  const char* last_row_end = nullptr;
  std::int64_t rows = 0;
  std::int64_t first_row = 0;
  DecimalMarks marks{};
  std::vector<const char*> seams{};  ///< Where a file that was joined to the one before begins.
  std::vector<Word> words{};         ///< The cells of labels that are no numbers.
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
  RowReader(const MappedFile& file, const TextLayout& layout, const std::vector<std::int64_t>& chosen,
            const std::vector<std::int64_t>& labelled)
      : file_(file),
        layout_(layout),
        labelled_(labelled),
        width_(std::ssize(chosen)),
        slots_(layout.columns.size(), left_out) {
    for (std::int64_t label = 0; label < std::ssize(labelled); ++label) slots_[labelled[label]] = width_ + label;
    for (std::int64_t slot = 0; slot < width_; ++slot) slots_[chosen[slot]] = slot;
  }

  [[nodiscard]] Table read() const {
    Table table{.names = {}, .rows = 0, .columns = width_, .values = {}};
    std::vector<Chunk> chunks = find_rows(table);
    require_room_for_table(table.rows, width_ + std::ssize(labelled_));
    table.values = room_for_values(table.rows * width_);
    table.values.resize(table.rows * width_);
    table.labels.resize(labelled_.size());
    for (Labels& labels : table.labels) labels.values.resize(table.rows);
    convert_rows(chunks, table);
    finish_labels(chunks, table);

    DecimalMarks marks;
    const char* last_row = nullptr;
    for (const Chunk& chunk : chunks) {
      marks.merge(chunk.marks);
      if (chunk.rows > 0) last_row = chunk.last_row;
    }
    marks.require_clear(layout_);
    check_last_row({last_row, file_.bytes().end()}, layout_, table);
    return table;
  }

 private:
  static constexpr std::int64_t left_out = -1;

  [[nodiscard]] TextCursor cursor_at(const Chunk& chunk) const {
    return {{chunk.begin, file_.bytes().end()}, layout_.dialect};
  }

  [[nodiscard]] bool is_header(const char* row) const {
    const std::string_view rest(row, file_.bytes().end());
    return !layout_.header.empty() && *row == layout_.header[0] && rest.starts_with(layout_.header) &&
           line_length(rest) == layout_.header.size();
  }

  /// Whether the comments in the gap, or the row after it, are those that open a file.
  [[nodiscard]] bool opens_file(std::string_view gap) const {
    const bool has_comments = gap.size() > 2 && gap.contains('#');
    return is_header(gap.end()) || (has_comments && (gap.contains(stan_signature) ||
                                                     (!layout_.header.empty() && gap.contains(layout_.header))));
  }

  /// The gap before a chunk's first row is looked at by the chunk before.
  void count(Chunk& chunk) const {
    chunk.rows = 0;
    chunk.seams.clear();
    for (TextCursor cursor = cursor_at(chunk); cursor.start_row(); ++chunk.rows) {
      if (chunk.rows > 0 && opens_file({chunk.last_row_end, cursor.position()}))
        chunk.seams.push_back(chunk.last_row_end + 1);
      if (cursor.position() >= chunk.end) break;
      chunk.last_row = cursor.position();
      cursor.skip_row();
      chunk.last_row_end = cursor.position();
    }
    file_.release({chunk.begin, chunk.end});
  }

  /// The counted chunks of a file's draws, which follow the text `above`.
  std::vector<Chunk> draws_of(std::string_view above, std::string_view rows, Table& table) const {
    const std::string_view draws = rows_to_read(above, rows, layout_.dialect);
    table.lost_warm_up |= draws.begin() != rows.begin();
    std::vector<Chunk> chunks = cut_at_lines(draws);
    if (chunks.empty()) return chunks;
    table.part_rows.push_back(count_rows(chunks, table.rows));
    table.rows += table.part_rows.back();
    return chunks;
  }

  /// Most files are one part. The few that counting shows to be joined are counted again, part by part.
  std::vector<Chunk> find_rows(Table& table) const {
    const std::string_view text = file_.bytes();
    const std::string_view top(text.begin(), layout_.first_rows[0].text.begin());
    std::vector<Chunk> chunks = draws_of(top, text.substr(top.size()), table);
    std::vector<const char*> seams;
    for (const Chunk& chunk : chunks) seams.append_range(chunk.seams);
    if (seams.empty()) return chunks;

    table.rows = 0;
    table.part_rows.clear();
    chunks = draws_of(top, {top.end(), seams.front()}, table);
    seams.push_back(text.end());
    for (std::size_t i = 0; i + 1 < seams.size(); ++i) {
      TextCursor cursor({seams[i], seams[i + 1]}, layout_.dialect);
      if (cursor.start_row() && is_header(cursor.position())) {
        cursor.skip_row();
        cursor.start_row();
      }
      chunks.append_range(draws_of({seams[i], cursor.position()}, {cursor.position(), seams[i + 1]}, table));
    }
    return chunks;
  }

  std::int64_t count_rows(std::vector<Chunk>& chunks, std::int64_t first_row) const {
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
      chunk.first_row = first_row + rows;
      rows += chunk.rows;
    }
    return rows;
  }

  void convert_rows(std::vector<Chunk>& chunks, Table& table) const {
    for_each_index(chunks.size(), threads_for(0), [&](std::size_t i) {
      Chunk& chunk = chunks[i];
      TextCursor cursor = cursor_at(chunk);
      for (std::int64_t row = chunk.first_row; row < chunk.first_row + chunk.rows; ++row) {
        convert_row(cursor, row, table, chunk);
      }
      file_.release({chunk.begin, chunk.end});
    });
  }

  void finish_labels(const std::vector<Chunk>& chunks, Table& table) const {
    for (const Chunk& chunk : chunks) {
      for (const Word& word : chunk.words) {
        std::vector<std::string>& words = table.labels[word.label].words;
        words.resize(table.rows);
        words[word.row] = word.text;
      }
    }
    // A label that is a coordinate too was read as that.
    for (std::size_t label = 0; label < labelled_.size(); ++label) {
      const std::int64_t slot = slots_[labelled_[label]];
      for (std::int64_t row = 0; slot < width_ && row < table.rows; ++row) {
        table.labels[label].values[row] = table.values[row * width_ + slot];
      }
    }
  }

  void convert_row(TextCursor& cursor, std::int64_t row, Table& table, Chunk& chunk) const {
    double* values = &table.values[row * width_];
    const auto value_in = [&](std::int64_t slot) -> double& {
      return slot < width_ ? values[slot] : table.labels[slot - width_].values[row];
    };
    DecimalMarks& marks = chunk.marks;
    cursor.start_row();
    const char* start = cursor.position();
    std::size_t column = 0;
    for (; cursor.in_row(); ++column) {
      const std::int64_t slot = column < slots_.size() ? slots_[column] : left_out;
      if (slot != left_out) {
        if (const std::string_view number = cursor.take_plain_number(value_in(slot)); !number.empty()) {
          marks.note_plain(number, column);
          continue;
        }
      }
      const Cell cell = cursor.take_cell();
      if (cell.unclosed || (column >= slots_.size() && !cell.text.empty())) refuse_row(start, column);
      if (slot == left_out) continue;
      const double value = value_in(slot) = parse_number(cell.text).value_or(NAN);
      if (slot < width_ && !std::isfinite(value)) refuse_row(start, column);
      if (std::isnan(value)) {
        chunk.words.push_back({slot - width_, row, cell.text});
      } else {
        marks.note(cell.text, column);
      }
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
  const std::vector<std::int64_t>& labelled_;
  std::int64_t width_;
  std::vector<std::int64_t> slots_;  ///< Where each of the file's columns goes in a row, which the labels follow.
};

}  // namespace

Table read_text_table(const MappedFile& file, const TextLayout& layout, const std::vector<std::int64_t>& chosen,
                      const std::vector<std::int64_t>& labelled) {
  Table table = RowReader(file, layout, chosen, labelled).read();
  if (layout.named) {
    for (const std::int64_t column : chosen) table.names.push_back(layout.columns[column].name);
  }
  return table;
}

}  // namespace mixula::io
