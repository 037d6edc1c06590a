#include <fmt/format.h>

#include <mixula/bench.hpp>

#include <cstdio>

#include "cli/commands.hpp"
#include "report/bench_page.hpp"

namespace mixula::cli {
namespace {

void print_line(const std::vector<std::string>& cells) { fmt::print("{:>11}\n", fmt::join(cells, "  ")); }

void print_latest(const BenchResult& result) {
  const std::vector<BenchRow>& rows = result.rows;
  if (rows.empty()) {
    fmt::print("{} on {}\n{}\n", result.scheme, result.potential, result.device);
  } else {
    if (rows.size() == 1 || rows[rows.size() - 2].against != rows.back().against) {
      fmt::print("\nagainst {}\n", rows.back().against);
      print_line(report::bench_header());
    }
    print_line(report::bench_cells(rows.back()));
  }
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

ExitStatus bench_command(const RunArguments& arguments, double seconds) {
  const BenchOptions options{
      .out = arguments.out, .force = arguments.force, .seconds = seconds, .on_progress = print_latest};
  tell_of(bench(bench_spec(arguments.settings), options).report, arguments.out);
  return exit_done;
}

}  // namespace mixula::cli
