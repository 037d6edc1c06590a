#include "study/run_report.hpp"

#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>

#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "report/run_page.hpp"

namespace mixula::study {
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

}  // namespace

Report write_run_report(const fs::path& folder) {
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
  return report::write_page(folder, report::run_page(record, measurements, io::read_marginals(folder), exact));
}

}  // namespace mixula::study
