// Tells titles, the header and the data apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/column_choice.hpp"
#include "io/file_options.hpp"
#include "io/text_dialect.hpp"

namespace mixula::io {

struct TextLayout {
  Dialect dialect;
  bool named = false;
  std::string_view header{};  ///< Its line, by which a second file can be told within this one; or empty.
  std::vector<Column> columns{};
  std::size_t most_cells = 0;         ///< In a row. Those beyond `columns` have to be empty.
  std::span<const Row> first_rows{};  ///< The rows of data that the sample holds; at least one.

  /// As a message calls it.
  [[nodiscard]] std::string column_label(std::size_t column) const;
};

/// Throws InputError if there are no data, and TextError for a row that could be data but is not all there.
[[nodiscard]] TextLayout find_layout(const TextSample& sample, const FileOptions& options);

}  // namespace mixula::io
