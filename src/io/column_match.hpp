// Which of a file's columns stands for each coordinate of a model, or of another file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/file_options.hpp"

namespace mixula::io {

struct Coordinates {
  std::vector<std::string> names{};   ///< Empty if they have none.
  std::vector<std::string> header{};  ///< All names of the file that they were chosen from; empty for a regression's.
  std::vector<std::string> listed{};  ///< The entries that chose them there.
};

struct Source {
  /// `sigma` stands for `log_sigma` once its logarithm is taken, and the other way round.
  enum class Map { none, logarithm, exponential };

  std::int64_t column;
  Map map = Map::none;
};

enum class Pairing {
  by_name,
  by_name_among_more,  ///< Columns that stand for no coordinate are left out.
  as_listed,           ///< By name if all match, and else by place, unless that would part two of one name.
  by_place
};

/// One source for each wanted name, from the `offered` columns of `header`. Where their numbers rule out a match, the
/// offered columns are returned as they are. The InputError that it throws does not name the file.
[[nodiscard]] std::vector<Source> match_columns(const std::vector<std::string>& header,
                                                const std::vector<std::int64_t>& offered, const Coordinates& wanted,
                                                Pairing pairing, const FileOptions& options);

}  // namespace mixula::io
