#pragma once

#include <cstdint>

#include "report/page.hpp"

namespace mixula::cli {

/// Prints a page's table in aligned columns, and counts the rows that it leaves out.
void show_table(report::Table table, std::size_t most_rows = SIZE_MAX);

}  // namespace mixula::cli
