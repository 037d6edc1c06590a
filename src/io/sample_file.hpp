// A table as a sample: points, and perhaps a weight for each.
#pragma once

#include <mixula/compare.hpp>

#include "io/table.hpp"

namespace mixula::io {

struct SampleTable {
  std::filesystem::path path;
  Table points;
  std::vector<double> shares;  ///< Positive and adding up to 1; empty if all are equal.
  std::string remark{};        ///< Gives the columns' names, if align_with had to match other names by place.

  /// Where both have the same names, however their indices are spelt, brings the columns into the order of `names`.
  /// Throws InputError where only some are the same and those are in other places.
  void align_with(const std::vector<std::string>& names);
  /// Throws InputError on a value whose square would not fit a scalar of this size.
  void require_range(int scalar_bytes) const;
};

/// Rows of weight zero are left out, and so are unlisted columns that count chains and draws. Throws InputError.
[[nodiscard]] SampleTable read_sample(const SampleFile& file);

}  // namespace mixula::io
