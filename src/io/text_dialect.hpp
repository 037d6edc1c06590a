// Tells the delimiter of a text from its first rows.
#pragma once

#include <string_view>
#include <vector>

#include "io/text_cursor.hpp"

namespace mixula::io {

struct TextSample {
  Dialect dialect;
  std::vector<Row> rows;  ///< From the top: titles, the header and the first of the data.
  std::size_t width = 0;  ///< The usual number of cells in the rows that hold numbers; 0 if none does.
};

/// Honours a byte-order mark and a `sep=` line. Throws TextError if a comma could also be a decimal mark.
[[nodiscard]] TextSample sample_text(std::string_view text);

[[nodiscard]] bool holds_number(const Row& row);

}  // namespace mixula::io
