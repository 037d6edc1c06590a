// Files as a sample: points chain after chain, and perhaps a weight for each.
#pragma once

#include <mixula/compare.hpp>

#include <memory>
#include <string>
#include <vector>

#include "io/column_match.hpp"
#include "io/npy.hpp"
#include "io/table.hpp"

namespace mixula::io {

struct SampleTable {
  std::filesystem::path path;
  Table points;
  std::vector<double> shares;  ///< Positive and adding up to 1; empty if all are equal.
  std::string remark{};        ///< Gives the columns' names, if the user had them matched by place.
  Coordinates coordinates{};   ///< For another file to be matched with.
  std::string note{};          ///< What was used and left out; empty if there is nothing to say.
  /// The advice for a matrix with more columns than rows and no names or axes, which may be dim x draws. Else empty.
  std::string if_transposed{};
  std::shared_ptr<const NpyReader> array{};  ///< Holds the values in place of `points`, where that was allowed.

  /// Throws InputError on a value whose square would not fit a scalar of this size.
  void require_range(int scalar_bytes) const;
};

struct SampleUse {
  std::string prefix{};  ///< Of the options' names; see FileOptions.
  Coordinates wanted{};
  bool may_stay_in_file = false;  ///< For one array of which every value is used. Its values are then not checked.
};

/// Rows of the warm-up and of weight zero are left out. The caller checks the number of columns. Throws InputError.
[[nodiscard]] SampleTable read_sample(const SampleFile& request, const SampleUse& use = {});

}  // namespace mixula::io
