#include "io/result_files.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "input/checks.hpp"
#include "io/checkpoint_header.hpp"
#include "io/csv_text.hpp"
#include "io/run_record.hpp"
#include "report/page.hpp"

namespace mixula::io {

namespace fs = std::filesystem;

namespace {

void visit_measurements(const fs::path& file, const std::function<bool(std::string_view)>& is_wanted,
                        const std::function<void(Measurement)>& visit) {
  Measurement open;
  read_csv(file, [&](const CsvRow& row) {
    if (!is_wanted(row.text("metric"))) return;
    const std::int64_t step = row.whole("step");
    if (open.estimates.empty() || open.step != step) {
      if (!open.estimates.empty()) visit(open);
      open = {step, row.number("time").value_or(0), row.whole("diverged"), {}};
    }
    const std::string& kind = row.text("kind");
    open.estimates.push_back(
        {row.text("metric"), row.number("value"), row.number("stderr"), row.number("floor"),
         kind == name_of(Kind::exact) ? Kind::exact : (kind == name_of(Kind::proxy) ? Kind::proxy : Kind::lower_bound),
         row.text("method")});
  });
  if (!open.estimates.empty()) visit(std::move(open));
}

/// The record of the folder's results, if they are a run of this spec.
std::optional<RunRecord> record_of_same(const Spec& spec, const fs::path& out) {
  try {
    RunRecord record = read_record(out / record_name);
    if (record.fingerprint == fingerprint_of(fixed_settings(spec))) return record;
  } catch (const InputError&) {
    // There are none, or they are not a run's.
  }
  return std::nullopt;
}

/// Whether running the spec from the start gives all that the folder's results hold.
bool would_be_repeated(const RunRecord& record, const Spec& spec, const RunOptions& options) {
  const auto* before = std::get_if<std::vector<std::int64_t>>(&record.result.spec.measure_at);
  if (before == nullptr) return false;
  const auto* listed = std::get_if<std::vector<std::int64_t>>(&spec.measure_at);
  const bool measures_as_much = listed == nullptr
                                    ? std::get<std::int64_t>(spec.measure_at) >= std::ssize(*before)
                                    : std::ranges::all_of(*before, [&](std::int64_t step) {
                                        return step == before->back() || std::ranges::count(*listed, step) > 0;
                                      });
  return record.result.steps_taken <= spec.steps && measures_as_much &&
         (spec.save_samples || !fs::exists(options.out / samples_name)) &&
         (!options.trajectory.empty() || !fs::exists(options.out / trajectory_name));
}

}  // namespace

std::string metrics_row(const Measurement& measurement, const Estimate& estimate) {
  return fmt::format("{},{:.15g},{},{},{},{},{},{},{}", measurement.step, measurement.time, csv_field(estimate.metric),
                     csv_number(estimate.value), csv_number(estimate.standard_error), csv_number(estimate.floor),
                     name_of(estimate.kind), csv_field(estimate.method), measurement.diverged);
}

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
  for (const char* name : {metrics_name, record_name, samples_name, marginals_name, trajectory_name}) {
    for (const fs::path& input : inputs) {
      require(!fs::equivalent(out / name, input, ignored), "out", out.string(),
              fmt::format("its {} is this run's {}, and would be lost; choose another folder", name,
                          input == spec.reference ? "reference" : "input"));
    }
  }
  const bool has_checkpoint = fs::exists(out / checkpoint_name, ignored);
  if (options.resume) {
    const std::optional<RunRecord> record = record_of_same(spec, out);
    const bool is_overtaken = record ? record->result.steps_taken > spec.steps : fs::exists(out / "cells.csv", ignored);
    require(options.force || !has_checkpoint || !is_overtaken, "out", out.string(),
            record ? fmt::format("its results are already at step {}; ask for at least as many steps",
                                 record->result.steps_taken)
                   : "holds a sweep that is newer than its checkpoint; choose another folder, or pass --force");
    if (has_checkpoint || (record && would_be_repeated(*record, spec, options))) return;
  }
  require(options.force || !has_checkpoint, "out", out.string(),
          "holds a checkpoint; pass --resume to go on from it, or --force to start over");
  require_unused(out, {metrics_name, record_name, samples_name, marginals_name, report::page_name}, options.force);
  // A run that was killed before its first checkpoint leaves just this.
  require_unused(out, {trajectory_name}, options.force || options.resume);
}

void require_unused(const fs::path& out, std::initializer_list<const char*> names, bool force) {
  std::error_code ignored;
  for (const char* name : names) {
    require(force || !fs::exists(out / name, ignored), "out", out.string(),
            fmt::format("already holds results ({}); choose another folder, or pass --force to replace them", name));
  }
}

void start_file(std::optional<StagedFile>& file, const fs::path& out, const char* name) {
  try {
    fs::create_directories(out);
    file.emplace(out / name);
  } catch (const std::system_error& error) {
    require(false, "out", out.string(), "cannot be written to: " + error.code().message());
  }
}

void hold_folder(std::optional<OpenFile>& lock, const fs::path& out) {
  std::error_code ignored;
  if (lock || !fs::is_directory(out, ignored)) return;
  // A file system without locks still serves one process.
  require(lock.emplace(out, OpenFile::Access::read).try_lock() != OpenFile::Lock::held_by_another, "out", out.string(),
          "another run or sweep is working in it");
}

ResultFiles::ResultFiles(fs::path folder) : folder_(std::move(folder)) {
  start_file(metrics_, folder_, metrics_name);
  metrics_->write(std::string(metrics_header) + '\n');
  metrics_->flush();
}

void ResultFiles::restore(std::string_view rows, const std::function<void(Measurement)>& visit) {
  metrics_->write(rows.substr(rows.find('\n') + 1));
  metrics_->flush();
  visit_measurements(
      rows_so_far(), [](std::string_view /*metric*/) { return true; }, visit);
}

void ResultFiles::add(const Measurement& measurement) {
  for (const Estimate& estimate : measurement.estimates) metrics_->write(metrics_row(measurement, estimate) + '\n');
  metrics_->flush();
}

/// They would pass for part of the new results. The sweep's store stays, and can make them again.
void ResultFiles::remove_sweep_tables() const {
  if (!fs::exists(folder_ / "cells.jsonl")) return;
  for (const char* name : {"cells.csv", "steps.csv", "fits.csv", "slopes.csv"}) fs::remove(folder_ / name);
}

void ResultFiles::finish(const RunResult& result, const Ensemble& ensemble) {
  StagedFile record(folder_ / record_name);
  record.write(record_text(result, ensemble));
  record.flush();
  if (result.spec.save_samples) {
    ensemble.save(folder_ / samples_name);
  } else {
    // An earlier run's samples would pass for this one's.
    fs::remove(folder_ / samples_name);
  }
  remove_sweep_tables();
  metrics_->commit();
  record.commit();
}

void ResultFiles::replace_marginals(const Ensemble& ensemble) {
  fs::remove(folder_ / marginals_name);
  std::string text = "variable,bin,low,high,density,target,chains,target_draws\n";
  for (const Marginal& marginal : ensemble.marginals()) {
    for (std::size_t i = 0; i < marginal.density.size(); ++i) {
      text += fmt::format("{},{},{},{},{},{},{},{}\n", csv_field(marginal.variable), i, marginal.edges[i],
                          marginal.edges[i + 1], marginal.density[i],
                          marginal.target.empty() ? "" : csv_number(marginal.target[i]), marginal.chains,
                          marginal.target_draws == 0 ? "" : std::to_string(marginal.target_draws));
    }
  }
  write_file(folder_ / marginals_name, text);
}

std::vector<Marginal> read_marginals(const fs::path& folder) {
  std::vector<Marginal> marginals;
  if (!fs::exists(folder / marginals_name)) return marginals;
  read_csv(folder / marginals_name, [&](const CsvRow& row) {
    if (marginals.empty() || row.whole("bin") == 0) {
      marginals.push_back({.variable = row.text("variable"),
                           .chains = row.whole("chains"),
                           .edges = {row.number("low").value_or(report::missing)},
                           .target_draws = row.text("target_draws").empty() ? 0 : row.whole("target_draws")});
    }
    Marginal& marginal = marginals.back();
    marginal.edges.push_back(row.number("high").value_or(report::missing));
    marginal.density.push_back(row.number("density").value_or(report::missing));
    if (const std::optional<double> target = row.number("target")) marginal.target.push_back(*target);
  });
  for (Marginal& marginal : marginals) {
    if (marginal.target.size() != marginal.density.size()) marginal.target.clear();
  }
  return marginals;
}

std::vector<Measurement> read_measurements(const fs::path& folder,
                                           const std::function<bool(std::string_view)>& is_wanted) {
  std::vector<Measurement> measurements;
  visit_measurements(folder / metrics_name, is_wanted,
                     [&](Measurement each) { measurements.push_back(std::move(each)); });
  return measurements;
}

void ResultFiles::finish_metrics_alone() {
  // An earlier run's files would pass for this comparison's.
  for (const char* name :
       {record_name, samples_name, marginals_name, report::page_name, checkpoint_name, trajectory_name}) {
    fs::remove(folder_ / name);
  }
  remove_sweep_tables();
  metrics_->commit();
}

}  // namespace mixula::io
