#include <mixula/exact_law.hpp>
#include <mixula/report.hpp>

#include "input/checks.hpp"
#include "io/bench_file.hpp"
#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "report/bench_page.hpp"
#include "report/run_page.hpp"
#include "sweep/analysis.hpp"
#include "sweep/sweep_page.hpp"
#include "sweep/tables.hpp"

namespace mixula {
namespace {

namespace fs = std::filesystem;

std::optional<ExactLaw> exact_law_of(Spec spec) {
  // The record holds the step that was chosen.
  spec.auto_step_size = false;
  try {
    return ExactLaw::of(spec);
  } catch (const InputError&) {
    // The files that the spec names may have moved, and the rest of the page does not need them.
    return std::nullopt;
  }
}

report::Page page_of_run(const fs::path& folder) {
  const io::RunRecord record = io::read_record(folder / io::record_name);
  const std::vector<Measurement> measurements = io::read_measurements(folder, report::is_on_run_page);
  const Spec& spec = record.result.spec;
  std::optional<ExactLaw> law = measurements.empty() ? std::nullopt : exact_law_of(spec);
  const auto exact = [&](std::string_view metric, const std::vector<std::int64_t>& steps) {
    // The law's distances are to the target, and with a reference the run's may not be.
    const bool is_moment = metric == "r2" || metric == "m_s" || metric == "energy";
    return law && (is_moment || spec.reference.empty()) ? law->after(metric, steps)
                                                        : std::vector<std::optional<double>>{};
  };
  return report::run_page(record, measurements, io::read_marginals(folder), exact);
}

/// The tables are made anew too, since a sweep that was killed has none for its last cells.
report::Page page_of_sweep(const fs::path& folder) {
  SweepResult result = sweeping::read_sweep(folder);
  sweeping::analyse(result);
  sweeping::write_tables(folder, result);
  return sweeping::sweep_page(result, sweeping::settings_in(folder));
}

}  // namespace

Report write_report(const fs::path& folder) {
  std::error_code ignored;
  if (sweeping::holds_sweep(folder)) return report::write_page(folder, page_of_sweep(folder));
  if (fs::exists(folder / io::record_name, ignored)) return report::write_page(folder, page_of_run(folder));
  require(fs::exists(folder / io::bench_name, ignored), "folder", folder.string(),
          "holds no results to draw; name the folder that was given as --out");
  return report::write_page(folder, report::bench_page(io::read_bench(folder)));
}

}  // namespace mixula
