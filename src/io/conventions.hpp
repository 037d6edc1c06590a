// What the columns that samplers and statistics packages add to their draws stand for. docs/files.md has the same
// table.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mixula::io {

enum class Role {
  coordinate,
  bookkeeping,
  chain,
  draw,     ///< Its number within the chain.
  warm_up,  ///< Not zero in the rows of the warm-up.
  weight,
  log_weight,
  element  ///< The index of an array that is stored with a row for each element.
};

/// Whether such a column holds no data in any table, be it of draws or of observations.
[[nodiscard]] bool is_never_data(std::string_view name);

/// Of each column of a sample. `first_values` gives a column's first few, with NaN for a word.
[[nodiscard]] std::vector<Role> roles_of(const std::vector<std::string>& names,
                                         const std::function<std::vector<double>(std::int64_t)>& first_values);

/// Stan, PyMC and Turing write no weights, so in their files `weight` is as likely a parameter.
[[nodiscard]] bool is_from_unweighted_sampler(const std::vector<std::string>& names);

[[nodiscard]] bool is_arviz_group(std::string_view name);

/// The names under which regression packages save one of mixula's coefficients, the surest first.
[[nodiscard]] std::vector<std::string> names_of_coefficient(const std::string& name, bool is_only_slope);

/// Whether the names only number the columns, as pandas' 0, 1, 2 and R's V1, V2, V3 do.
[[nodiscard]] bool are_placeholders(const std::vector<std::string>& names);

}  // namespace mixula::io
