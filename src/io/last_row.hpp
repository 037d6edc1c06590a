// A last row can read well and still be no data.
#pragma once

#include <string_view>

#include "io/table.hpp"
#include "io/text_layout.hpp"

namespace mixula::io {

/// Throws TextError if the table's last row, with which `tail` starts, is a footer of totals or was cut off.
void check_last_row(std::string_view tail, const TextLayout& layout, const Table& table);

}  // namespace mixula::io
