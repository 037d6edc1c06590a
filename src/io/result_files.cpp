#include "io/result_files.hpp"

#include <fmt/format.h>

#include <cmath>
#include <system_error>
#include <utility>

#include "input/checks.hpp"
#include "io/csv_text.hpp"
#include "io/run_record.hpp"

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

}  // namespace

std::string metrics_row(const Measurement& measurement, const Estimate& estimate) {
  return fmt::format("{},{:.15g},{},{},{},{},{},{},{}", measurement.step, measurement.time, csv_field(estimate.metric),
                     csv_number(estimate.value), csv_number(estimate.standard_error), csv_number(estimate.floor),
                     name_of(estimate.kind), csv_field(estimate.method), measurement.diverged);
}

void start_in(const fs::path& out, const std::function<void()>& open) {
  try {
    fs::create_directories(out);
    open();
  } catch (const std::system_error& error) {
    require(false, "out", out.string(), "cannot be written to: " + error.code().message());
  }
}

ResultFiles::ResultFiles(fs::path folder) : folder_(std::move(folder)) {
  start_in(folder_, [&] { metrics_.emplace(folder_ / metrics_name); });
  metrics_->write(std::string(metrics_header) + '\n');
  metrics_->flush();
}

void ResultFiles::restore(std::string_view rows, const std::function<void(Measurement)>& visit) {
  metrics_->write(rows.substr(rows.find('\n') + 1));
  metrics_->flush();
  visit_measurements(rows_so_far(), [](std::string_view /*metric*/) { return true; }, visit);
}

void ResultFiles::add(const Measurement& measurement) {
  for (const Estimate& estimate : measurement.estimates) metrics_->write(metrics_row(measurement, estimate) + '\n');
  metrics_->flush();
}

void ResultFiles::finish(const RunResult& result, const Ensemble& ensemble, std::string_view trajectory) {
  StagedFile record(folder_ / record_name);
  record.write(record_text(result, ensemble, trajectory));
  record.flush();
  // They would pass for this run's.
  fs::remove(folder_ / samples_name);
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
                           .edges = {row.number("low").value_or(NAN)},
                           .target_draws = row.text("target_draws").empty() ? 0 : row.whole("target_draws")});
    }
    Marginal& marginal = marginals.back();
    marginal.edges.push_back(row.number("high").value_or(NAN));
    marginal.density.push_back(row.number("density").value_or(NAN));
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

std::vector<std::int64_t> read_measured_steps(const fs::path& folder) {
  std::vector<std::int64_t> steps;
  read_csv(folder / metrics_name, [&](const CsvRow& row) {
    if (const std::int64_t step = row.whole("step"); steps.empty() || steps.back() != step) steps.push_back(step);
  });
  return steps;
}

}  // namespace mixula::io
