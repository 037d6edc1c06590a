#include "cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

#include "report/wording.hpp"

namespace mixula::cli {
namespace {

using report::describe;

constexpr std::size_t most_columns = 4;
constexpr int coordinates_each_step = 8;
constexpr int most_coordinates = 200;
constexpr int cell_width = 25;

/// A row for each pair of coordinates would soon fill the screen.
bool is_shown(const Estimate& estimate, int coordinates) {
  const std::size_t bracket = estimate.metric.find('[');
  return bracket == std::string::npos || std::stoi(estimate.metric.substr(bracket + 1)) <
                                             (estimate.metric.contains("][") ? coordinates_each_step : coordinates);
}

/// Enough to reach the first digit of the error, however far from zero the value is.
int digits_for(const Estimate& estimate) {
  const int usual = estimate.floor ? 4 : 6;
  const double ratio = std::abs(*estimate.value / estimate.standard_error.value_or(0));
  return std::isfinite(ratio) ? int(std::clamp<double>(std::ceil(std::log10(ratio)) + 1, usual, 15)) : usual;
}

std::string line_of(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

}  // namespace

std::string Table::names(const std::vector<std::string>& coordinates) {
  const auto shown = std::span(coordinates).first(std::min<std::size_t>(coordinates.size(), most_coordinates));
  return fmt::format("{}{}{}", shown.empty() ? "" : ": ", fmt::join(shown, ", "),
                     shown.size() < coordinates.size() ? ", ..." : "");
}

std::string Table::title(const Ensemble& ensemble) {
  const Spec& spec = ensemble.spec();
  std::string step = fmt::format("{}{}", spec.step_size, spec.auto_step_size ? " (auto)" : "");
  if (spec.step_decay != 0) step += fmt::format(" (k + 1)^-{}", spec.step_decay);
  if (spec.preconditioner.name != "none") step += ", preconditioner " + describe(spec.preconditioner);
  return fmt::format("{}, dim {}{}\n{}, step size {}, from {}\n{} chains in {} on {}, seed {}\n\n",
                     describe(spec.potential), spec.dim, names(ensemble.coordinate_names()), describe(spec.scheme),
                     step, describe(spec.init), spec.chains, name_of(spec.precision), ensemble.device(), spec.seed);
}

std::string Table::cell(const Estimate& estimate) {
  if (!estimate.value) return fmt::format("{:>13}", "-");
  const bool unresolved = estimate.floor && *estimate.value <= *estimate.floor;
  const bool bound = estimate.kind == Kind::lower_bound;
  has_unresolved_ |= unresolved;
  has_bound_ |= bound;
  const std::string value = fmt::format("{}{:.{}g}", bound ? ">=" : "", *estimate.value, digits_for(estimate));
  const std::string error = estimate.standard_error ? fmt::format(" +-{:.2g}", *estimate.standard_error) : "";
  return fmt::format(" {:>12}{}{}", value, error, unresolved ? "*" : "");
}

void Table::keep_shown(const std::vector<Estimate>& estimates, int coordinates) {
  last_.clear();
  std::ranges::copy_if(estimates, std::back_inserter(last_),
                       [&](const Estimate& estimate) { return is_shown(estimate, coordinates); });
  has_hidden_ = last_.size() < estimates.size();
}

std::string Table::block(const std::vector<Estimate>& estimates) {
  keep_shown(estimates, most_coordinates);
  return lines();
}

std::string Table::rest_of(const Measurement& last) {
  const std::size_t shown = last_.size();
  if (has_hidden_) keep_shown(last.estimates, most_coordinates);
  return last_.size() == shown ? "" : fmt::format("\nstep {} in full\n{}", last.step, lines());
}

std::string Table::lines() {
  std::size_t width = 12;
  for (const Estimate& estimate : last_) width = std::max(width, estimate.metric.size());
  std::string text;
  for (const Estimate& estimate : last_)
    text += line_of(fmt::format("  {:<{}}{}", estimate.metric, width, cell(estimate)));
  return text;
}

std::string Table::rows(const Measurement& measurement) {
  keep_shown(measurement.estimates, coordinates_each_step);
  const std::string diverged = measurement.diverged == 0 ? "" : fmt::format("{} diverged", measurement.diverged);

  std::string text;
  if (last_.size() > most_columns) {
    return line_of(fmt::format("step {}, time {:.5g}  {}", measurement.step, measurement.time, diverged)) + lines();
  }
  if (!has_header_) {
    std::string header = fmt::format("{:>8}{:>10}", "step", "time");
    for (const Estimate& estimate : last_)
      header += fmt::format("{:<{}}", fmt::format(" {:>12}", estimate.metric), cell_width);
    text = line_of(header);
    has_header_ = true;
  }
  std::string row = fmt::format("{:>8} {:>9.4g}", measurement.step, measurement.time);
  for (const Estimate& estimate : last_) row += fmt::format("{:<{}} ", cell(estimate), cell_width - 1);
  return text + line_of(row + diverged);
}

std::string Table::legend() const {
  std::string text;
  for (const Estimate& estimate : last_) {
    // The first row of a metric speaks for the others.
    if (estimate.metric.contains('[') && !estimate.metric.ends_with("[0]")) continue;
    if (!estimate.value && estimate.method != "diverged")
      text += fmt::format("{}: {}\n", estimate.metric, estimate.method);
    if (!estimate.floor) continue;
    const int digits = estimate.metric.starts_with("rhat") ? 4 : 2;
    text += fmt::format("{}: {}; {}; floor {:.{}g}\n", estimate.metric, name_of(estimate.kind), estimate.method,
                        *estimate.floor, digits);
  }
  if (has_bound_) text += ">= a lower bound of the distance\n";
  if (has_unresolved_) text += "* under the floor: a perfect sample of this size could read as much\n";
  if (has_hidden_) text += "further coordinates are in metrics.csv only\n";
  return text.empty() ? text : '\n' + text;
}

}  // namespace mixula::cli
