// What the comments of a Stan output file say about its rows.
#pragma once

#include <string_view>

#include "io/text_cursor.hpp"

namespace mixula::io {

/// It is in the comments that open each file of Stan's.
inline constexpr std::string_view stan_signature = "stan_version_major";

/// `rows` from the first draw on, or all of them if the text `above` is not Stan's. Throws InputError if a Stan file
/// has no draws or stops within one.
[[nodiscard]] std::string_view rows_to_read(std::string_view above, std::string_view rows, Dialect dialect);

}  // namespace mixula::io
