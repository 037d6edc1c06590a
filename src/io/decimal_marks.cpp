#include "io/decimal_marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/text_number.hpp"

namespace mixula::io {

void DecimalMarks::Mark::note(std::string_view number, std::size_t in_column) {
  if (!std::ranges::contains(number, letter)) return;
  surely_decimal = !could_group_thousands(number, letter);
  if (!first.empty()) return;
  first = number;
  column = in_column;
}

void DecimalMarks::merge(const DecimalMarks& later) {
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    if (marks_[i].first.empty()) marks_[i] = later.marks_[i];
    marks_[i].surely_decimal |= later.marks_[i].surely_decimal;
  }
}

void DecimalMarks::require_clear(const TextLayout& layout) const {
  const auto refuse = [&](const Mark& mark, const std::string& reason) {
    throw TextError(mark.first.data(),
                    fmt::format("{} holds {}, {}", layout.column_label(mark.column), excerpt(mark.first), reason));
  };
  const auto& [point, comma] = marks_;
  if (!point.first.empty() && !comma.first.empty()) {
    const bool blames_point =
        comma.surely_decimal && (!point.surely_decimal || point.first.data() > comma.first.data());
    refuse(blames_point ? point : comma,
           fmt::format("and another cell holds {}; use one decimal mark and no thousands separators",
                       excerpt((blames_point ? comma : point).first)));
  }
  // Points separate thousands where commas are decimal, and there spreadsheets put semicolons between cells.
  const Mark& mark = comma.first.empty() && layout.dialect.delimiter == ';' ? point : comma;
  if (mark.first.empty() || mark.surely_decimal) return;
  refuse(mark, fmt::format("where '{}' could be a decimal mark or separate thousands; remove thousands separators, or "
                           "else add a 0 to this number's decimals",
                           mark.letter));
}

}  // namespace mixula::io
