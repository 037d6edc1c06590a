#pragma once

#include <array>
#include <string_view>

#include "io/text_layout.hpp"

namespace mixula::io {

/// Numbers are read with a point or a comma alike. This keeps the evidence that the mark was indeed a decimal one.
class DecimalMarks {
 public:
  void note(std::string_view number, std::size_t column) {
    for (Mark& mark : marks_) {
      if (!mark.surely_decimal) mark.note(number, column);
    }
  }
  /// The same for a number that is known to have no comma.
  void note_plain(std::string_view number, std::size_t column) {
    if (!marks_[0].surely_decimal) marks_[0].note(number, column);
  }
  void merge(const DecimalMarks& later);

  /// Throws TextError if both marks occur, or if the only one could separate thousands wherever it occurs.
  void require_clear(const TextLayout& layout) const;

 private:
  struct Mark {
    char letter;
    std::string_view first{};
    std::size_t column = 0;
    bool surely_decimal = false;

    void note(std::string_view number, std::size_t in_column);
  };

  std::array<Mark, 2> marks_{{{'.'}, {','}}};
};

}  // namespace mixula::io
