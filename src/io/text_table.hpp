// Reads the rows of delimited text on every core.
#pragma once

#include <cstdint>
#include <vector>

#include "io/mapped_file.hpp"
#include "io/table.hpp"
#include "io/text_layout.hpp"

namespace mixula::io {

/// Throws TextError and InputError, which do not name the file.
[[nodiscard]] Table read_text_table(const MappedFile& file, const TextLayout& layout,
                                    const std::vector<std::int64_t>& chosen, const std::vector<std::int64_t>& labelled);

}  // namespace mixula::io
