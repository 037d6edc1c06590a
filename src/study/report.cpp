#include <mixula/report.hpp>

#include "input/checks.hpp"
#include "io/bench_file.hpp"
#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "report/bench_page.hpp"
#include "report/run_page.hpp"

namespace mixula {
namespace {

namespace fs = std::filesystem;

report::Page page_of_run(const fs::path& folder) {
  const io::RunRecord record = io::read_record(folder / io::record_name);
  return report::run_page(
      record, io::read_measurements(folder, report::is_on_run_page), io::read_marginals(folder),
      [](std::string_view, const std::vector<std::int64_t>&) { return std::vector<std::optional<double>>{}; });
}

}  // namespace

Report write_report(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder / io::record_name, ignored)) return report::write_page(folder, page_of_run(folder));
  require(fs::exists(folder / io::bench_name, ignored), "folder", folder.string(),
          "holds no results to draw; name the folder that was given as --out");
  return report::write_page(folder, report::bench_page(io::read_bench(folder)));
}

}  // namespace mixula
