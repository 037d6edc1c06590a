// The page of any folder. It is here, since no lower folder knows a sweep's.
#include <mixula/report.hpp>

#include "input/checks.hpp"
#include "io/bench_file.hpp"
#include "io/result_files.hpp"
#include "report/bench_page.hpp"
#include "study/run_report.hpp"
#include "sweep/analysis.hpp"
#include "sweep/sweep_page.hpp"
#include "sweep/tables.hpp"

namespace mixula {
namespace {

/// The tables are made anew too, since a sweep that was killed has none for its last cells.
report::Page page_of_sweep(const std::filesystem::path& folder) {
  SweepResult result = sweeping::read_sweep(folder);
  sweeping::analyse(result);
  sweeping::write_tables(folder, result);
  return sweeping::sweep_page(result, sweeping::settings_in(folder));
}

}  // namespace

Report write_report(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (sweeping::holds_sweep(folder)) return report::write_page(folder, page_of_sweep(folder));
  if (exists(folder / io::record_name, ignored)) return study::write_run_report(folder);
  require(exists(folder / io::bench_name, ignored), "folder", folder.string(),
          "holds no results to draw; name the folder that was given as --out");
  return report::write_page(folder, report::bench_page(io::read_bench(folder)));
}

}  // namespace mixula
