// What each column of a sample file is read as.
#pragma once

#include <mixula/compare.hpp>

#include <string>
#include <vector>

#include "io/column_match.hpp"
#include "io/conventions.hpp"
#include "io/data_file.hpp"

namespace mixula::io {

struct SampleColumns {
  std::vector<Source> sources{};         ///< One for each coordinate.
  std::vector<std::int64_t> labelled{};  ///< The columns of chains, draws, warm-up and weights.
  std::vector<Role> roles{};             ///< Of those. Any weight is the last.
  bool by_place = false;                 ///< The wanted coordinates or the file have no names to go by.

  [[nodiscard]] bool is_weighted() const {
    return !roles.empty() && (roles.back() == Role::weight || roles.back() == Role::log_weight);
  }
};

/// The InputError that it throws does not name the file.
[[nodiscard]] SampleColumns assign_columns(const DataFile& file, const SampleFile& request, const Coordinates& wanted,
                                           const FileOptions& options);

/// Says which columns were used, as what, and which were left out. Empty for a file without a header.
[[nodiscard]] std::string account_of(const SampleColumns& columns, const std::vector<std::string>& header,
                                     const Coordinates& wanted);

}  // namespace mixula::io
