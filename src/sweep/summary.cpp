#include "sweep/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/wording.hpp"
#include "sweep/analysis.hpp"
#include "sweep/distances.hpp"
#include "sweep/plan.hpp"
#include "sweep/steps_needed.hpp"

namespace mixula::sweeping {
namespace {

using Row = std::vector<std::string>;

Row joined(Row first, const Row& second) {
  first.append_range(second);
  return first;
}

std::string bound_mark(Kind kind) { return kind == Kind::lower_bound ? ">=" : ""; }

std::string last_value(const Cell& cell, const std::string& metric) {
  const Curve curve = curve_of(cell, metric);
  if (!curve.why_short.empty() || curve.points.empty()) return divergence_in(cell).empty() ? "-" : "diverged";
  const Point& last = curve.points.back();
  const bool is_unresolved = last.floor > 0 && last.value <= last.floor;
  if (last.is_capped) return fmt::format(">={:.4g} (capped)", last.value);
  return fmt::format("{}{:.4g} +-{:.2g}{}", bound_mark(last.kind), last.value, last.error, is_unresolved ? "*" : "");
}

std::string interval_of(const StepsNeeded& needed) {
  if (!needed.low) return "";
  return needed.high ? fmt::format("{} to {}", *needed.low, *needed.high) : fmt::format("{} or more", *needed.low);
}

std::string subject_of(const Fit& fit) {
  const std::string what = fit.against == Against::step_size ? "bias in " + fit.metric : "K";
  return fit.kind == Kind::lower_bound ? "bound on " + what : what;
}

void add_row(report::Table& table, const Fit& fit) {
  Row& row = table.rows.emplace_back(
      Row{subject_of(fit), std::string(name_of(fit.against)), series_of(fit), "-", "", "", "", ""});
  if (const std::optional<Slope>& slope = fit.slope) {
    row[3] = fmt::format("{:.3f}", slope->exponent);
    row[4] = fmt::format("{:.3f} to {:.3f}", slope->low, slope->high);
    row[5] = fmt::format("{:.7g} to {:.7g}", slope->from, slope->to);
    row[6] = fmt::format("{:.2f}", fit.local_slopes.back().exponent);
  }
  if (fit.theorem_exponent) row[7] = fmt::format("{:.4g} ({})", *fit.theorem_exponent, fit.theorem);
}

std::string mixed_steps_in(const Cell& cell) {
  const double step = spec_of(cell).step_size;
  const auto others =
      std::ranges::count_if(cell.replicates, [&](const auto& each) { return each.second.spec.step_size != step; });
  if (others == 0) return {};
  return fmt::format("{} stored replicates have another step than the first one's, {}, and are in the CSV files only",
                     others, step);
}

}  // namespace

std::vector<std::string> main_metrics(const SweepResult& result) {
  std::vector<std::string> metrics;
  if (!result.metric.empty()) metrics.push_back(result.metric);
  const auto cell = std::ranges::find_if(result.cells, [](const Cell& each) { return !each.replicates.empty(); });
  if (cell == result.cells.end() || cell->replicates.begin()->second.measurements.empty()) return metrics;
  for (const Estimate& estimate : cell->replicates.begin()->second.measurements.back().estimates) {
    if (estimate.metric != result.metric && !estimate.metric.contains('[')) metrics.push_back(estimate.metric);
  }
  const auto rejects = [](const Cell& each) { return !each.replicates.empty() && acceptance_in(each); };
  if (!std::ranges::contains(metrics, "acceptance") && std::ranges::any_of(result.cells, rejects))
    metrics.emplace_back("acceptance");
  std::ranges::stable_partition(metrics, [](const std::string& metric) { return find_distance(metric) != nullptr; });
  return metrics;
}

report::Table cells_table(const SweepResult& result) {
  const std::vector<std::string> metrics = main_metrics(result);
  const bool is_tuned = std::ranges::any_of(result.cells, [](const Cell& cell) { return cell.tuned_for.has_value(); });
  const Row names = is_tuned ? Row{"epsilon", "step", "steps"} : Row{"step", "steps"};
  report::Table table{"Last estimates (* is at the noise floor)", joined(joined(result.keys, names), metrics)};
  for (const Cell& cell : result.cells) {
    if (cell.replicates.empty()) continue;
    Row& row = table.rows.emplace_back(cell.labels);
    if (is_tuned) row.push_back(report::rounded(cell.tuned_for, 6));
    row.insert(row.end(), {report::rounded(spec_of(cell).step_size, 4), std::to_string(spec_of(cell).steps)});
    for (const std::string& metric : metrics) row.push_back(last_value(cell, metric));
  }
  return table;
}

report::Table steps_table(const SweepResult& result) {
  const bool rejects =
      std::ranges::any_of(result.steps, [](const StepsNeeded& needed) { return needed.acceptance.has_value(); });
  const Row names = rejects ? Row{"epsilon", "step", "acceptance"} : Row{"epsilon", "step"};
  report::Table table{fmt::format("Steps K after which {} stays below epsilon", result.metric),
                      joined(joined(result.keys, names), {"K", "95% interval", "status"})};
  for (const StepsNeeded& needed : result.steps) {
    const Cell& cell = result.cells[needed.cell];
    Row& row = table.rows.emplace_back(
        joined(cell.labels, {fmt::format("{}", needed.epsilon), report::rounded(spec_of(cell).step_size, 4)}));
    if (rejects) row.push_back(report::rounded(needed.acceptance, 3));
    row.insert(row.end(),
               {needed.steps ? fmt::format("{}{}", needed.status == Status::at_least ? ">=" : "", *needed.steps) : "-",
                interval_of(needed),
                fmt::format("{}{}{}", name_of(needed.status), needed.note.empty() ? "" : ": ", needed.note)});
  }
  return table;
}

std::string in_short(const Setting& setting) {
  const std::string& key = setting.key;
  if (key == "potential" || key == "scheme" || key.ends_with(".name")) return setting.value;
  const std::string name = key == "dim" ? "d" : (key == "step_size" ? "η" : (key == "epsilon" ? "ε" : key));
  return fmt::format("{} = {}", name.substr(name.find('.') + 1), setting.value);
}

std::string series_of(const Fit& fit) {
  if (!fit.epsilon) return fit.series;
  return fmt::format("{}{}epsilon = {}", fit.series, fit.series.empty() ? "" : ", ", *fit.epsilon);
}

std::array<report::Table, 2> fits_tables(const SweepResult& result) {
  const auto header = [](const char* slope) {
    return Row{"of", "against", "series", slope, "95% interval", "range", "last local", "upper bound"};
  };
  report::Table exponents{"Fitted exponents", header("exponent")};
  report::Table of_bounds{"Slopes of lower bounds (what they bound may have any other)", header("slope of the bound")};
  for (const Fit& fit : result.fits) add_row(fit.kind == Kind::lower_bound ? of_bounds : exponents, fit);
  return {exponents, of_bounds};
}

std::vector<std::string> omissions(const SweepResult& result) {
  std::vector<std::string> lines;
  for (const Fit& fit : result.fits) {
    const std::string series = series_of(fit);
    for (const std::string& line : left_out_of(fit)) {
      lines.push_back(fmt::format("{} against {}{}: {}", fit.against == Against::step_size ? fit.metric : "K",
                                  name_of(fit.against), series.empty() ? "" : " (" + series + ")", line));
    }
  }
  return lines;
}

std::vector<std::string> warnings_of(const SweepResult& result) {
  std::vector<std::string> warnings;
  const auto tell_of_cells = [&](const auto& trouble) {
    const auto has_it = [&](const Cell& cell) { return !cell.replicates.empty() && !trouble(cell).empty(); };
    const auto first = std::ranges::find_if(result.cells, has_it);
    if (first == result.cells.end()) return;
    const auto others = std::ranges::count_if(result.cells, has_it) - 1;
    const std::string name = describe(result.keys, *first);
    warnings.push_back(fmt::format("{}{}{}{}", name, others > 0 ? fmt::format(" and {} more", others) : "",
                                   name.empty() ? "" : ": ", trouble(*first)));
  };
  tell_of_cells(divergence_in);
  tell_of_cells(rejection_in);
  tell_of_cells(mixed_steps_in);
  tell_of_cells(
      [](const Cell& cell) { return fmt::format("{}", fmt::join(cell.replicates.begin()->second.warnings, "; ")); });
  static constexpr std::int64_t few_steps = 5;
  const auto is_small = [](const StepsNeeded& needed) { return needed.steps > 0 && needed.steps < few_steps; };
  if (!result.fits.empty() && std::ranges::any_of(result.steps, is_small)) {
    warnings.push_back(fmt::format(
        "some K are under {}, too few steps for a fit to interpolate between; use a smaller epsilon or step",
        few_steps));
  }
  if (result.interrupted)
    warnings.emplace_back("the sweep was stopped; the same command runs the cells that are missing");
  return warnings;
}

}  // namespace mixula::sweeping
