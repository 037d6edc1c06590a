// The ways in which samplers spell an element of an array.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mixula::io {

/// b.2.1, b[2,1], b[1, 0], b__1_0 and ArviZ's ('posterior', 'b[1,0]', 1, 0) are all elements of the array b.
struct ColumnName {
  explicit ColumnName(std::string_view name);

  /// As b[2,1], with `shift` added to each index that is a number.
  [[nodiscard]] std::string spelt(int shift = 0) const;

  std::string array;                 ///< The whole name of a scalar. ArviZ's other groups lead it: sample_stats/lp.
  std::vector<std::string> indices;  ///< Numbers, labels, or Stan's `real`, `imag` and `:1` for parts of a value.
  bool dotted = false;               ///< As Stan writes them, which counts from 1.
};

/// One spelling for each of a header's names, equal to that of the same element among `others`. An array that has an
/// index 0 is counted from 1 where the other side surely does so.
[[nodiscard]] std::vector<std::string> spelt_to_match(const std::vector<std::string>& names,
                                                      const std::vector<std::string>& others);

}  // namespace mixula::io
