// Which of a file's columns a Selection means.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace mixula::io {

struct Column {
  std::string name{};
  bool coordinate = true;  ///< False for row labels and a sampler's bookkeeping, which are read only on request.
};

/// An entry is a column's name, the name of an array such as Stan's theta.1, theta.2, or a number counted from 0.
struct Selection {
  std::vector<std::string> columns{};  ///< In this order. Empty takes every column that is a coordinate.
  std::vector<std::string> except{};   ///< Left out when `columns` is empty, and then need not be numeric.
};

/// At least one position, none twice. The InputError that it throws does not name the file.
[[nodiscard]] std::vector<std::int64_t> choose_columns(const std::vector<Column>& columns, const Selection& selection);

/// For a message, with the elements of an array as one entry and a long list cut short.
[[nodiscard]] std::string listed_briefly(std::span<const std::string> names);

}  // namespace mixula::io
