// Which of a file's columns a Selection means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/table.hpp"

namespace mixula::io {

struct Column {
  std::string name{};
  bool coordinate = true;  ///< False for row labels and a sampler's bookkeeping, which are read only on request.
};

/// At least one position, none twice. The InputError that it throws does not name the file.
[[nodiscard]] std::vector<std::int64_t> choose_columns(const std::vector<Column>& columns, const Selection& selection);

/// b[2,1] as b.2.1, so that names can be matched with `others`. Where those have dots, which Stan counts from 1, an
/// array in brackets that has an index 0 is counted from 1 too.
[[nodiscard]] std::vector<std::string> spelt_with_dots(const std::vector<std::string>& names,
                                                       const std::vector<std::string>& others);

}  // namespace mixula::io
