// Reads the rows of delimited text on every core.
#pragma once

#include "io/mapped_file.hpp"
#include "io/table.hpp"

namespace mixula::io {

[[nodiscard]] Table read_text_table(const MappedFile& file, const Selection& selection);

}  // namespace mixula::io
