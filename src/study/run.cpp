#include <mixula/run.hpp>

#include <optional>
#include <utility>

#include "io/result_files.hpp"
#include "model/schedule.hpp"
#include "report/page.hpp"
#include "study/pacer.hpp"
#include "study/stopwatch.hpp"

namespace mixula {
namespace {

/// The results are on disk by now, and nothing that fails here may pass for their loss.
Report illustrate(io::ResultFiles& files, const Ensemble& ensemble, const RunOptions& options) {
  Report drawn;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      drawn.problem = error.what();
    }
  };
  // An earlier run's page would pass for this one's.
  attempt([&] { report::remove_page(options.out); });
  attempt([&] { files.replace_marginals(ensemble); });
  if (!options.report) return drawn;
  attempt([&] {
    const Report written = write_report(options.out);
    drawn = {written.page, written.problem.empty() ? drawn.problem : written.problem};
  });
  return drawn;
}

}  // namespace

RunResult run(const Spec& spec, const RunOptions& options) {
  io::ResultFiles::check(spec, options);
  Ensemble ensemble(spec);
  std::optional<io::ResultFiles> files;
  if (!options.out.empty()) files.emplace(options.out);
  if (options.on_start) options.on_start(ensemble);

  RunResult result{.spec = ensemble.spec(), .device = ensemble.device()};
  study::Pacer pacer(ensemble, options.on_progress);
  for (const std::int64_t scheduled : std::get<std::vector<std::int64_t>>(result.spec.measure_at)) {
    pacer.advance_to(scheduled);
    result.divergence = pacer.divergence();
    result.interrupted = pacer.was_stopped();
    result.seconds_advancing = pacer.seconds();
    const std::int64_t step = pacer.all_diverged() ? scheduled : ensemble.step();
    Measurement measurement{step, model::time_after(result.spec, step), result.divergence.count, {}};
    result.seconds_measuring +=
        study::seconds_for([&] { measurement.estimates = ensemble.measure(result.spec.metrics); });
    if (files) files->add(measurement);
    if (options.on_measurement) {
      options.on_measurement(measurement);
    } else {
      result.measurements.push_back(std::move(measurement));
    }
    if (result.interrupted) break;
  }
  result.steps_taken = ensemble.step();
  if (!files) return result;
  files->finish(result, ensemble);
  result.report = illustrate(*files, ensemble, options);
  return result;
}

}  // namespace mixula
