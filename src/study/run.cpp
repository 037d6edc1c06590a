#include <mixula/run.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/result_files.hpp"
#include "model/schedule.hpp"
#include "report/page.hpp"
#include "study/stopwatch.hpp"

namespace mixula {
namespace {

using study::seconds_for;

/// Advances in legs of a fraction of a second, which changes no result, so that progress shows and a stop is heard.
class Pacer {
 public:
  Pacer(Ensemble& ensemble, const RunOptions& options, RunResult& result)
      : ensemble_(&ensemble), options_(&options), result_(&result) {
    constexpr double first_updates = 1e8;
    const Spec& spec = ensemble.spec();
    set_leg(first_updates / (double(std::max<std::int64_t>(spec.chains, 64)) * double(spec.dim)));
  }

  /// Stops short on request, or when no chain is left to advance.
  void advance_to(std::int64_t step) {
    constexpr double leg_seconds = 0.2;
    while (ensemble_->step() < step && !result_->interrupted && !all_diverged()) {
      const std::int64_t steps = std::min(leg_, step - ensemble_->step());
      const double seconds = seconds_for([&] {
        ensemble_->advance(steps);
        result_->divergence = ensemble_->divergence();
      });
      result_->seconds_advancing += seconds;
      if (steps == leg_) set_leg(double(steps) * std::min(8.0, leg_seconds / seconds));
      const bool goes_on = !options_->on_progress || options_->on_progress(ensemble_->step());
      result_->interrupted = !goes_on && ensemble_->step() < ensemble_->spec().steps;
    }
  }

  [[nodiscard]] bool all_diverged() const { return result_->divergence.count == ensemble_->spec().chains; }

 private:
  /// Each leg loads and stores every state, which would show in fewer steps than this.
  void set_leg(double steps) { leg_ = std::int64_t(std::max(steps, 32.0)); }

  Ensemble* ensemble_;
  const RunOptions* options_;
  RunResult* result_;
  std::int64_t leg_ = 0;
};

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

  RunResult result{.spec = ensemble.spec(), .device = ensemble.device(), .divergence = ensemble.divergence()};
  Pacer pacer(ensemble, options, result);
  for (const std::int64_t scheduled : std::get<std::vector<std::int64_t>>(result.spec.measure_at)) {
    pacer.advance_to(scheduled);
    const std::int64_t step = pacer.all_diverged() ? scheduled : ensemble.step();
    Measurement measurement{step, model::time_after(result.spec, step), result.divergence.count, {}};
    result.seconds_measuring += seconds_for([&] { measurement.estimates = ensemble.measure(result.spec.metrics); });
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
