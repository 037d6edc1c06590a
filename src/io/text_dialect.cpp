#include "io/text_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "input/host_memory.hpp"
#include "io/text_file.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

bool is_number(const Cell& cell) { return is_finite_number(cell.text); }

/// A short cell takes more memory than text, so a file of one endless line could take all that there is.
std::optional<Row> take_row_that_fits(TextCursor& cursor, std::string_view text, Dialect dialect) {
  if (TextCursor ahead = cursor; ahead.start_row()) {
    const std::string_view rest(ahead.position(), text.end());
    const auto cells = std::ranges::count_if(rest.substr(0, line_length(rest)), [&](char letter) {
      return letter == dialect.delimiter || (dialect.delimiter == ' ' && letter == '\t');
    });
    require_host_memory(4 * sizeof(Cell) * double(cells), "one of its lines", "write a line for each point");
  }
  return cursor.take_row();
}

TextSample sample_as(std::string_view text, Dialect dialect) {
  constexpr std::size_t most_rows = 200;
  constexpr std::size_t rows_of_any_length = 4;
  constexpr std::ptrdiff_t enough_bytes = 1 << 20;
  TextSample sample{.dialect = dialect, .rows = {}};
  TextCursor cursor(text, dialect);
  std::map<std::size_t, int> rows_by_width;
  while (std::optional<Row> row = take_row_that_fits(cursor, text, dialect)) {
    if (holds_number(*row)) ++rows_by_width[row->cells.size()];
    sample.rows.push_back(std::move(*row));
    const bool is_long = cursor.position() - sample.rows[0].text.data() > enough_bytes;
    if (sample.rows.size() >= (is_long ? rows_of_any_length : most_rows)) break;
  }
  int most = 0;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= most) sample.width = width;
    most = std::max(most, rows);
  }
  return sample;
}

bool is_usual(const Row& row, const TextSample& sample) {
  return row.cells.size() == sample.width && holds_number(row);
}

/// How many rows, a header among them, the delimiter cuts alike.
std::ptrdiff_t agreement(const TextSample& sample) {
  const auto usual = [&](const Row& row) { return is_usual(row, sample); };
  const auto first = std::ranges::find_if(sample.rows, usual);
  if (sample.width < 2) return 0;
  // The blanks in `1, 2, 3` are padding.
  const auto holds_delimiter = [](const Cell& cell) {
    return !cell.quoted && (cell.text.ends_with(',') || cell.text.ends_with(';'));
  };
  const bool blank = sample.dialect.delimiter == ' ' || sample.dialect.delimiter == '\t';
  if (blank && std::all_of(first->cells.begin(), first->cells.end() - 1, holds_delimiter)) return 0;
  const bool headed = first != sample.rows.begin() && first[-1].cells.size() == sample.width;
  return std::ranges::count_if(sample.rows, usual) + (headed ? 1 : 0);
}

bool is_all_numbers(const TextSample& sample) {
  return std::ranges::all_of(
      sample.rows, [&](const Row& row) { return !is_usual(row, sample) || std::ranges::all_of(row.cells, is_number); });
}

TextSample best_sample(std::string_view text, std::string_view delimiters, bool hash_labels) {
  TextSample best = sample_as(text, {delimiters[0], hash_labels});
  std::ptrdiff_t best_agreement = agreement(best);
  for (const char delimiter : delimiters.substr(1)) {
    TextSample other = sample_as(text, {delimiter, hash_labels && delimiter != ' '});
    const std::ptrdiff_t other_agreement = agreement(other);
    // `1,5;2,5` and `1,5 2,5` are cut evenly by their commas too.
    const bool beats_commas = best.dialect.delimiter == ',' && other_agreement == best_agreement &&
                              best_agreement > 0 && (delimiter != ' ' || is_all_numbers(other));
    if (other_agreement <= best_agreement && !beats_commas) continue;
    best = std::move(other);
    best_agreement = other_agreement;
  }
  return best;
}

bool starts_with_labels(const TextSample& sample) {
  const auto labelled = [&](const Row& row) { return is_usual(row, sample) && !resembles_value(row.cells[0].text); };
  return sample.dialect.delimiter != ' ' && std::ranges::any_of(sample.rows, labelled);
}

/// Rows such as `3,25` are two whole numbers or one decimal, and only their digits or a header can tell which.
bool is_one_decimal_column(const TextSample& sample) {
  const auto first = std::ranges::find_if(sample.rows, holds_number);
  const bool titled = first != sample.rows.begin();
  if (sample.dialect.delimiter != ',' || sample.width == 0 || (titled && first[-1].cells.size() > 1)) return false;
  const Row* pair = nullptr;
  bool has_odd_zero = false;
  bool all_long = true;
  for (auto row = first; row != sample.rows.end(); ++row) {
    if (!is_finite_number(row->text)) return false;
    if (row->cells.size() == 1) continue;
    const std::string_view fraction = row->cells[1].text;
    if (pair == nullptr) pair = &*row;
    has_odd_zero |= row->cells[0].text == "-0" || (fraction.size() > 1 && fraction.starts_with('0'));
    all_long &= fraction.size() >= 3;
  }
  if (pair == nullptr || !(titled || has_odd_zero || all_long)) return false;
  if (titled && has_odd_zero) return true;
  throw TextError(pair->text.data(),
                  fmt::format("{} could be one number or two; add a first line 'sep=,' for two columns, or 'sep=;' for "
                              "one column with decimal commas",
                              excerpt(pair->text)));
}

}  // namespace

bool holds_number(const Row& row) { return std::ranges::any_of(row.cells, is_number); }

TextSample sample_text(std::string_view text) {
  text = without_byte_order_mark(text);
  std::string_view delimiters = ",;\t ";
  const bool declared = text.starts_with("sep=") && line_length(text) == 5;
  if (declared) {
    delimiters = text.substr(4, 1);
    text.remove_prefix(5);
  }
  TextSample sample = best_sample(text, delimiters, false);
  if (sample.width == 0 || starts_with_labels(sample)) sample = best_sample(text, delimiters, true);
  if (!declared && is_one_decimal_column(sample)) return sample_as(text, {';'});
  return sample;
}

}  // namespace mixula::io
