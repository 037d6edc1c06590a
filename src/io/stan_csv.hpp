// What the comments of a Stan output file say about its rows.
#pragma once

#include <string_view>

#include "io/text_layout.hpp"

namespace mixula::io {

/// The text from the first row of data on, or in a Stan file from the first draw on. Throws InputError if a Stan file
/// has no draws or stops within one.
[[nodiscard]] std::string_view rows_to_read(std::string_view text, const TextLayout& layout);

}  // namespace mixula::io
