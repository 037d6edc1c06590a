#include "io/result_files.hpp"

#include <fmt/format.h>

#include <mixula/catalog.hpp>

#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "input/checks.hpp"
#include "io/csv_text.hpp"
#include "io/spec_json.hpp"

namespace mixula::io {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr const char* metrics_name = "metrics.csv";
constexpr const char* record_name = "run.json";
constexpr const char* samples_name = "samples.npy";

Json record_of(const RunResult& result, const Ensemble& ensemble) {
  const std::optional<std::int64_t>& first_diverged = result.divergence.first_step;
  return {{"format_version", format_version},
          {"version", version()},
          {"spec", spec_to_json(result.spec)},
          {"step_size_was_auto", result.spec.auto_step_size},
          {"coordinates", ensemble.coordinate_names()},
          {"backend", name_of(result.spec.backend)},
          {"precision", name_of(result.spec.precision)},
          {"device", result.device},
          {"steps_taken", result.steps_taken},
          {"interrupted", result.interrupted},
          {"diverged", result.divergence.count},
          {"first_diverged_step", first_diverged ? Json(*first_diverged) : Json()},
          {"warnings", ensemble.warnings()},
          {"seconds_advancing", result.seconds_advancing},
          {"seconds_measuring", result.seconds_measuring}};
}

}  // namespace

void ResultFiles::check(const Spec& spec, const RunOptions& options) {
  const fs::path& out = options.out;
  require(!out.empty() || !spec.save_samples, "save_samples", "true", "needs a folder to write to; give --out");
  if (out.empty()) return;
  std::error_code ignored;
  std::vector<fs::path> inputs{spec.reference};
  for (const Component* component : {&spec.potential, &spec.init}) {
    for (const auto& [key, parameter] : component->parameters) {
      if (key == "data" || key == "path") inputs.insert(inputs.end(), parameter.texts.begin(), parameter.texts.end());
    }
  }
  for (const char* name : {metrics_name, record_name, samples_name}) {
    for (const fs::path& input : inputs) {
      require(!fs::equivalent(out / name, input, ignored), "out", out.string(),
              fmt::format("its {} is this run's {}, and would be lost; choose another folder", name,
                          input == spec.reference ? "reference" : "input"));
    }
  }
  for (const char* name : {metrics_name, record_name, samples_name}) {
    require(options.force || !fs::exists(out / name, ignored), "out", out.string(),
            fmt::format("already holds results ({}); choose another folder, or pass --force to replace them", name));
  }
}

ResultFiles::ResultFiles(fs::path folder) : folder_(std::move(folder)) {
  try {
    fs::create_directories(folder_);
    metrics_.emplace(folder_ / metrics_name);
  } catch (const std::system_error& error) {
    require(false, "out", folder_.string(), "cannot be written to: " + error.code().message());
  }
  metrics_->write("step,time,metric,value,stderr,floor,kind,method,diverged\n");
}

void ResultFiles::add(const Measurement& measurement) {
  const std::string when = fmt::format("{},{:.15g}", measurement.step, measurement.time);
  for (const Estimate& estimate : measurement.estimates) {
    metrics_->write(fmt::format("{},{},{},{},{},{},{},{}\n", when, csv_field(estimate.metric),
                                csv_number(estimate.value), csv_number(estimate.standard_error),
                                csv_number(estimate.floor), name_of(estimate.kind), csv_field(estimate.method),
                                measurement.diverged));
  }
  metrics_->flush();
}

void ResultFiles::finish(const RunResult& result, const Ensemble& ensemble) {
  StagedFile record(folder_ / record_name);
  record.write(record_of(result, ensemble).dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  record.flush();
  if (result.spec.save_samples) {
    ensemble.save(folder_ / samples_name);
  } else {
    // An earlier run's samples would pass for this one's.
    fs::remove(folder_ / samples_name);
  }
  metrics_->commit();
  record.commit();
}

}  // namespace mixula::io
