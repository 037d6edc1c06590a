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

}  // namespace mixula::io
