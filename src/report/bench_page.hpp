#pragma once

#include <mixula/bench.hpp>

#include <string>
#include <vector>

#include "report/page.hpp"

namespace mixula::report {

/// The columns of a benchmark's table, on its page and on the command line. A skipped row has two cells and its reason.
[[nodiscard]] std::vector<std::string> bench_header();
[[nodiscard]] std::vector<std::string> bench_cells(const BenchRow& row);

[[nodiscard]] Page bench_page(const BenchResult& result);

}  // namespace mixula::report
