#include "io/last_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "io/text_number.hpp"

namespace mixula::io {
namespace {

bool is_summary_label(std::string_view text) {
  constexpr std::array<std::string_view, 9> labels{"total",   "totals", "grand total", "subtotal", "sum",
                                                   "average", "mean",   "summe",       "gesamt"};
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::ranges::contains(labels, lower_case(text));
}

template <class Test>
std::ptrdiff_t count_above(const Row& last, const TextLayout& layout, std::size_t column, const Test& test) {
  return std::ranges::count_if(layout.first_rows, [&](const Row& row) {
    return row.text.data() < last.text.data() && column < row.cells.size() && test(row.cells[column].text);
  });
}

bool sums_the_rows_above(const Table& table) {
  // In fewer terms, small whole numbers add up by chance.
  constexpr std::int64_t telling_terms = 6;
  const std::int64_t last = table.rows - 1;
  if (last < 3) return false;
  std::int64_t terms = 0;
  for (std::int64_t j = 0; j < table.columns; ++j) {
    double sum = 0;
    std::int64_t nonzero = 0;
    for (std::int64_t i = 0; i < last; ++i) {
      sum += table.values[i * table.columns + j];
      nonzero += table.values[i * table.columns + j] != 0 ? 1 : 0;
    }
    const double total = table.values[last * table.columns + j];
    if (std::abs(total - sum) > 1e-6 * std::abs(total)) return false;
    if (nonzero > 1 && total != 0) terms += nonzero;
  }
  return terms >= telling_terms;
}

/// In a fixed format such as numpy.savetxt's, 5.00e-01 cut to 5.0 is still a number, but a shorter one.
bool lost_digits(const Row& last, const TextLayout& layout) {
  const auto decimals = [](std::string_view text) { return text.size() - std::min(text.find('.'), text.size()); };
  const std::size_t column = last.cells.size() - 1;
  const std::string_view cut = last.cells[column].text;
  const std::string_view model = layout.first_rows[0].cells.back().text;
  const std::size_t exponent = model.find_first_of("eE");
  const bool has_exponent = is_finite_number(model) && exponent != std::string_view::npos &&
                            model.size() - exponent == std::string_view("e+00").size();
  if (!has_exponent || cut.empty() || decimals(cut) >= decimals(model)) return false;
  const auto is_like_model = [&](std::string_view text) { return decimals(text) == decimals(model); };
  const std::ptrdiff_t alike = count_above(last, layout, column, is_like_model);
  // Only a fixed format gives an exponent to a number near 1. For other sizes a likeness can be chance.
  const bool is_near_one = model[exponent + 2] == '0' && model.back() <= '3';
  return alike >= (is_near_one ? 2 : 10) && count_above(last, layout, column, std::not_fn(is_like_model)) == 0;
}

}  // namespace

void check_last_row(std::string_view tail, const TextLayout& layout, const Table& table) {
  const Row last = TextCursor(tail, layout.dialect).take_row().value();
  const auto refuse = [&](const std::string& reason) { throw TextError(last.text.data(), reason); };
  constexpr std::string_view remedy = "delete the row if it is a summary, and move it up if it is data";
  for (std::size_t j = 0; j < last.cells.size() && table.rows > 1; ++j) {
    const std::string_view text = last.cells[j].text;
    if (is_summary_label(text) && count_above(last, layout, j, is_summary_label) == 0) {
      refuse(fmt::format("{} of the last row holds {}; {}", layout.column_label(j), excerpt(text), remedy));
    }
  }
  if (sums_the_rows_above(table)) refuse(fmt::format("the last row holds the totals of the rows above; {}", remedy));
  if (last.text.end() == tail.end() && lost_digits(last, layout)) {
    refuse(fmt::format("{} holds {}, and the file seems cut off there; delete the row, or end the line if it is whole",
                       layout.column_label(last.cells.size() - 1), excerpt(last.cells.back().text)));
  }
}

}  // namespace mixula::io
