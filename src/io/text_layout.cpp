#include "io/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "io/conventions.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

using Rows = std::span<const Row>;

bool is_filled(const Cell& cell) { return !cell.text.empty(); }
bool is_value(const Cell& cell) { return resembles_value(cell.text); }
bool is_name(const Cell& cell) { return is_filled(cell) && !is_value(cell); }

/// Stricter than is_value, since inf, Na and 2nd are also names.
bool is_no_name(const Cell& cell) {
  constexpr std::array<std::string_view, 3> missing{"NA", "NaN", "nan"};
  return is_finite_number(cell.text) || is_spreadsheet_error(cell.text) || std::ranges::contains(missing, cell.text);
}

/// pandas calls its index "Unnamed: 0" once a file has been read and written again.
bool heads_index(std::string_view name) { return name.empty() || name.starts_with("Unnamed: 0"); }

std::size_t filled_width(const Row& row) {
  return row.cells.rend() - std::find_if(row.cells.rbegin(), row.cells.rend(), is_filled);
}

bool follows_gap(const Row& row) { return line_number(row.gap, row.gap.end()) > 2; }

std::string name_in(const Cell& cell) {
  std::string name;
  for (std::string_view rest = cell.text; !rest.empty(); rest.remove_prefix(1)) {
    if (cell.quoted && (rest.starts_with(R"("")") || rest.starts_with(R"(\")"))) rest.remove_prefix(1);
    name += rest.front();
  }
  return name;
}

/// The last comment above a row that has a name for each column, as numpy.savetxt, Cobaya and CosmoSIS write their
/// headers. Cut by spaces, a remark can pass for one, so the file's own delimiter is tried first.
std::optional<Row> header_in_comments(const Row& row, char delimiter, std::size_t columns) {
  for (const char between : {delimiter, ',', '\t', ' '}) {
    const auto is_word = [unfit = between == '\t' && columns > 1 ? "=" : "= "](const Cell& cell) {
      return is_name(cell) && (cell.quoted || cell.text.find_first_of(unfit) == std::string_view::npos);
    };
    for (std::string_view above = row.gap; above.contains('#');) {
      above = above.substr(0, above.find_last_not_of(" \t\r\n") + 1);
      const std::string_view line = above.substr(above.find_last_of("\r\n") + 1);
      above.remove_suffix(line.size());
      if (!line.starts_with('#')) continue;
      std::optional<Row> names =
          TextCursor(line.substr(std::min(line.find_first_not_of('#'), line.size())), {between}).take_row();
      if (names && names->cells.size() == columns && std::ranges::all_of(names->cells, is_word)) return names;
    }
  }
  return std::nullopt;
}

/// Judges the rows at the top by the columns in which the rest of the sample has numbers.
class HeaderSearch {
 public:
  HeaderSearch(const TextSample& sample, const FileOptions& options)
      : options_(options),
        delimiter_(sample.dialect.delimiter),
        rows_(sample.rows),
        width_(sample.width),
        numeric_(width_) {
    std::vector<int> numbers_over_words(width_);
    const std::ptrdiff_t usual_rows = std::ranges::count_if(rows_, [&](const Row& row) { return is_usual(row); });
    bool may_be_header = usual_rows > 1;
    for (const Row& row : rows_) {
      if (!is_usual(row)) continue;
      data_width_ = std::max(data_width_, filled_width(row));
      if (std::exchange(may_be_header, false)) continue;
      for (std::size_t j = 0; j < width_; ++j) {
        if (!is_filled(row.cells[j])) continue;
        const bool number = is_finite_number(row.cells[j].text);
        numbers_over_words[j] += number ? 1 : -1;
        numeric_[j] = numbers_over_words[j] >= 0;
      }
    }
    first_data_ = std::ranges::find_if(rows_, [&](const Row& row) { return is_data(row); }) - rows_.begin();
  }

  /// Up to the last column that holds anything.
  [[nodiscard]] std::size_t data_width() const { return data_width_; }

  [[nodiscard]] std::optional<std::size_t> find_header() const {
    std::optional<std::size_t> header;
    if (options_.header == false) return header;
    for (std::size_t i = 0; i < first_data_; ++i) {
      if (names_every_column(rows_[i]) && (!header || follows_gap(rows_[i]))) header = i;
    }
    if (!header && first_data_ > 0) {
      const std::size_t above = first_data_ - 1;
      const bool is_told = options_.header == true && fills_columns(rows_[above]);
      if (is_told || names_some_columns(rows_[above]) || omits_row_labels(above) || has_numbers_for_names(above))
        header = above;
    }
    if (!header && options_.header == true && first_data_ < rows_.size()) {
      if (header_in_comments(rows_[first_data_], delimiter_, data_width_)) return header;
      header = first_data_;
    }
    if (!header && first_data_ < rows_.size() && has_numbers_for_names(first_data_)) header = first_data_;
    if (header) refuse_data_above(*header);
    return header;
  }

  /// R's write.table gives the column of row names no cell in the header.
  [[nodiscard]] bool omits_row_labels(std::size_t i) const {
    const std::vector<Cell>& cells = rows_[i].cells;
    if (cells.size() + 1 != data_width_) return false;
    const bool names_quoted = std::ranges::all_of(cells, &Cell::quoted);
    if (names_quoted && all_below(i, 0, &Cell::quoted)) return true;
    // Between spaces, pandas' empty name for its index leaves only an indent.
    const bool indented = rows_[i].gap.ends_with(' ');
    if (indented && (cells[0].text == "0" || is_name(cells[0])) && counts_rows_below(i)) return true;
    if (!std::ranges::all_of(cells, is_name)) return false;
    return cells.size() > 1 && (!numeric_[0] || counts_rows_below(i));
  }

  /// Where the data start in a file without a header.
  [[nodiscard]] std::size_t pass_titles() const {
    for (std::size_t i = 0; i < first_data_; ++i) {
      const Row& row = rows_[i];
      const bool set_apart = is_set_apart(i, std::min(first_data_, rows_.size() - 1));
      const bool unlike_data = set_apart ? !fills_columns(row) : row.cells.size() == 1 && numeric_[0];
      if (is_name(row.cells[0]) && unlike_data) continue;
      if (std::ranges::none_of(row.cells, is_value) || row.cells.size() == width_) refuse_unclear(row);
      return i;
    }
    return first_data_;
  }

 private:
  [[nodiscard]] bool is_usual(const Row& row) const { return row.cells.size() == width_ && holds_number(row); }
  [[nodiscard]] bool fits(const Row& row) const {
    return row.cells.size() >= data_width_ && filled_width(row) <= width_;
  }
  [[nodiscard]] bool fills_columns(const Row& row) const { return filled_width(row) == data_width_; }

  /// Whether a blank row or a comment lies between two rows.
  [[nodiscard]] bool is_set_apart(std::size_t upper, std::size_t lower) const {
    return std::ranges::any_of(rows_.subspan(upper + 1, lower - upper), follows_gap);
  }

  template <class Test>
  [[nodiscard]] std::size_t count_numeric(const Row& row, const Test& test) const {
    std::size_t count = 0;
    for (std::size_t j = 0; j < std::min(width_, row.cells.size()); ++j) count += numeric_[j] && test(row.cells[j]);
    return count;
  }

  template <class Test>
  [[nodiscard]] bool all_below(std::size_t i, std::size_t column, const Test& test) const {
    return i + 1 < rows_.size() && std::ranges::all_of(rows_.subspan(i + 1), [&](const Row& row) {
             return !is_usual(row) || std::invoke(test, row.cells[column]);
           });
  }

  [[nodiscard]] bool counts_rows_below(std::size_t i) const {
    if (i + 1 == rows_.size()) return false;
    int next = rows_[i + 1].cells[0].text == "0" ? 0 : 1;
    return all_below(i, 0, [&](const Cell& cell) { return cell.text == std::to_string(next++); });
  }

  [[nodiscard]] bool is_data(const Row& row) const {
    const bool is_padded_note = is_name(row.cells[0]) && filled_width(row) == 2 && data_width_ > 3;
    return fits(row) && !is_padded_note && count_numeric(row, is_name) == 0 && count_numeric(row, is_value) > 0;
  }

  [[nodiscard]] bool names_some_columns(const Row& row) const {
    const bool is_padded_title = filled_width(row) == 1 && data_width_ > 1;
    return fits(row) && !is_padded_title && count_numeric(row, is_name) > 0 && count_numeric(row, is_no_name) == 0;
  }

  [[nodiscard]] bool names_every_column(const Row& row) const {
    const std::size_t unnamed = count_numeric(row, [](const Cell& cell) { return !is_filled(cell); });
    return names_some_columns(row) && unnamed == (numeric_[0] && !is_filled(row.cells[0]) ? 1 : 0);
  }

  /// A header such as pandas' 0,1,2, which only its contrast with the rows below can tell from data.
  [[nodiscard]] bool has_numbers_for_names(std::size_t i) const {
    const Row& row = rows_[i];
    if (options_.header || !fits(row) || i + 1 == rows_.size()) return false;
    std::vector<std::size_t> numbered;
    bool counts_up = true;
    bool only_header_quoted = true;
    for (std::size_t j = 0; j < data_width_; ++j) {
      const Cell& cell = row.cells[j];
      if (!is_finite_number(cell.text)) continue;
      if (!is_integer(cell.text) && !cell.quoted) return false;
      counts_up &= numbered.empty() || parse_number(cell.text) == *parse_number(row.cells[numbered.back()].text) + 1;
      only_header_quoted &= cell.quoted && all_below(i, j, [](const Cell& below) { return !below.quoted; });
      numbered.push_back(j);
    }
    if (numbered.empty()) return false;
    const bool counts_from_zero = counts_up && row.cells[numbered[0]].text == "0";
    if (only_header_quoted && numbered.size() > 1) return true;
    if (heads_index(row.cells[0].text) && numbered[0] > 0 && (counts_from_zero || counts_rows_below(i))) return true;
    const bool has_names = count_numeric(row, is_name) > 0;
    const bool like_pandas = counts_from_zero && (has_names || numbered.size() == data_width_);

    // pandas gives every float a point or an exponent. Few columns need more rows to make that telling.
    const auto holds_floats = [&](std::size_t j) {
      return all_below(i, j, [](const Cell& below) { return !is_integer(below.text); });
    };
    const bool telling = numbered.size() > 2 || (numbered.size() == 2 && (has_names || rows_.size() - i > 8));
    const bool contrasts = counts_up && telling && std::ranges::all_of(numbered, holds_floats);
    if (like_pandas == contrasts) return contrasts;
    throw TextError(row.text.data(),
                    fmt::format("{} could be a header of numbers or a row of data; set {} to true or false",
                                excerpt(row.text), options_.name_of("header")));
  }

  void refuse_data_above(std::size_t header) const {
    for (std::size_t i = 0; i < header; ++i) {
      if (fills_columns(rows_[i]) && holds_number(rows_[i]) && !is_set_apart(i, header)) refuse_unclear(rows_[i]);
    }
  }

  [[noreturn]] void refuse_unclear(const Row& row) const {
    std::string cause =
        fmt::format("its number of cells is {} and that of the rows below is {}", row.cells.size(), width_);
    for (std::size_t j = row.cells.size() == width_ ? width_ : 0; j-- > 0;) {
      if (!numeric_[j] || is_finite_number(row.cells[j].text)) continue;
      cause = fmt::format("column {} (counting from 0) holds {}", j, excerpt(row.cells[j].text));
    }
    throw TextError(
        row.text.data(),
        fmt::format(
            "{} is neither a header nor a row of data, since {}; mend it, put '# ' before a title, or set {} to true",
            excerpt(row.text), cause, options_.name_of("header")));
  }

  const FileOptions& options_;
  char delimiter_;
  Rows rows_;
  std::size_t width_;
  std::vector<bool> numeric_;
  std::size_t data_width_ = 0;
  std::size_t first_data_ = 0;
};

}  // namespace

std::string TextLayout::column_label(std::size_t column) const {
  if (column < columns.size() && !columns[column].name.empty()) return "column " + excerpt(columns[column].name);
  return fmt::format("column {} (counting from 0)", column);
}

TextLayout find_layout(const TextSample& sample, const FileOptions& options) {
  const Rows rows = sample.rows;
  if (rows.empty()) throw InputError("it has no rows");
  if (sample.width == 0) {
    const bool headed = std::ranges::none_of(rows[0].cells, is_value);
    if (headed && rows.size() == 1) throw InputError("it has a header but no rows of data");
    const Row& row = rows[headed ? 1 : 0];
    throw TextError(row.text.data(), fmt::format("{} holds no finite number, nor do the next rows; write plain numbers "
                                                 "with commas, semicolons, tabs or spaces between them",
                                                 excerpt(row.text)));
  }
  const HeaderSearch search(sample, options);
  const std::optional<std::size_t> header = search.find_header();
  TextLayout layout{.dialect = sample.dialect, .most_cells = sample.width};
  layout.first_rows = rows.subspan(header ? *header + 1 : search.pass_titles());
  if (layout.first_rows.empty()) throw InputError("it has no rows of data");

  std::vector<Cell> names;
  if (header) {
    names = rows[*header].cells;
    names.resize(filled_width(rows[*header]));
    if (search.omits_row_labels(*header)) names.insert(names.begin(), Cell{});
    // A header of numbers could come again as a row of data.
    if (!std::ranges::all_of(rows[*header].cells, is_no_name)) layout.header = rows[*header].text;
  } else if (const std::optional<Row> comment =
                 options.header == false
                     ? std::nullopt
                     : header_in_comments(layout.first_rows[0], sample.dialect.delimiter, search.data_width())) {
    names = comment->cells;
    layout.header = comment->text;
  }
  layout.named = !names.empty();
  layout.columns.resize(std::max(names.size(), search.data_width()));
  for (std::size_t j = 0; j < names.size(); ++j) {
    const auto has_content = [&](const Row& row) { return j < row.cells.size() && is_filled(row.cells[j]); };
    const bool is_spacer = !is_filled(names[j]) && std::ranges::none_of(layout.first_rows, has_content);
    const bool is_index = j == 0 && (heads_index(names[j].text) || names[j].text == "#");
    layout.columns[j] = {name_in(names[j]), !is_spacer && !is_index && !is_never_data(names[j].text)};
  }
  return layout;
}

}  // namespace mixula::io
