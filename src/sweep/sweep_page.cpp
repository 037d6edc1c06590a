#include "sweep/sweep_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/curves.hpp"
#include "report/wording.hpp"
#include "sweep/analysis.hpp"
#include "sweep/curve.hpp"
#include "sweep/fit_figures.hpp"
#include "sweep/plan.hpp"
#include "sweep/summary.hpp"

namespace mixula::sweeping {
namespace {

using report::Paragraph;
using report::Scale;
using report::Section;

constexpr std::size_t most_curves = 8;
constexpr std::size_t most_curve_figures = 6;
constexpr std::size_t most_rows = 500;
constexpr std::size_t most_open_rows = 40;

/// Cells that differ in one key, and so share a figure.
struct Family {
  std::string name;
  std::vector<std::size_t> cells{};
  std::string metric{};
};

std::size_t varied_axis(const SweepResult& result) {
  const auto dim = std::ranges::find(result.keys, "dim");
  return dim != result.keys.end() ? dim - result.keys.begin() : result.keys.size() - 1;
}

template <class T>
std::vector<T> spread_over(const std::vector<T>& all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<T> some;
  some.reserve(most);
  for (std::size_t i = 0; i < most; ++i) some.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return some;
}

/// A figure's worth of cells for each metric in turn, while there is room.
std::vector<Family> families_of(const SweepResult& result) {
  std::vector<Family> families;
  std::map<std::string, std::size_t> places;
  const std::vector<std::string> varied =
      result.keys.empty() ? result.keys : std::vector{result.keys[varied_axis(result)]};
  for (std::size_t index = 0; index < result.cells.size(); ++index) {
    if (result.cells[index].replicates.empty()) continue;
    const auto [place, is_new] =
        places.try_emplace(describe(result.keys, result.cells[index], varied), families.size());
    if (is_new) families.push_back({place->first});
    families[place->second].cells.push_back(index);
  }
  families = spread_over(families, most_curve_figures);
  std::vector<Family> shown;
  for (const std::string& metric : main_metrics(result)) {
    if (shown.size() + families.size() > most_curve_figures) break;
    for (const Family& family : families)
      shown.push_back({family.name, spread_over(family.cells, most_curves), metric});
  }
  return shown;
}

report::Figure curve_figure(const SweepResult& result, const Family& family,
                            const std::map<std::size_t, ExactLines>& exact) {
  const Cell& first = result.cells[family.cells.front()];
  report::Figure figure{.name = "curves-" + family.metric,
                        .title = family.metric + (family.name.empty() ? "" : ", " + family.name),
                        .caption = "Debiased and averaged over replicates, in 95% bands.",
                        .x = {"step"},
                        .y = {report::quantity_of(family.metric, spec_of(first))},
                        .palette = report::Palette::ordered};
  Kind kind = Kind::exact;
  double last_step = 1;
  for (std::size_t i = 0; i < family.cells.size(); ++i) {
    const Cell& cell = result.cells[family.cells[i]];
    const Curve curve = curve_of(cell, family.metric);
    if (curve.points.empty()) continue;
    report::Curve drawn{.exact = exact.at(family.cells[i]).curves.at(family.metric)};
    for (const Point& point : curve.points) {
      drawn.steps.push_back(point.step);
      drawn.values.push_back(point.value);
      drawn.errors.push_back(point.error);
      drawn.floors.push_back(point.floor > 0 ? point.floor : report::missing);
      drawn.is_capped.push_back(point.is_capped);
      last_step = std::max(last_step, point.step);
    }
    if (report::scale_for_steps(drawn.steps) == Scale::log) figure.x.scale = Scale::log;
    if (report::scale_for_values(drawn) == Scale::log) figure.y.scale = Scale::log;
    kind = std::max(kind, curve.kind);
    const std::size_t axis = varied_axis(result);
    report::add_curve(figure, drawn, result.keys.empty() ? "chains" : in_short({result.keys[axis], cell.labels[axis]}),
                      int(i));
  }
  if (std::ranges::contains(figure.series, report::Style::censored, &report::Series::style))
    figure.caption += " Triangles are at the estimator's cap, and the truth may be anywhere above them.";
  if (kind == Kind::lower_bound) figure.y.label += ", lower bound";
  if (family.metric != result.metric) return figure;
  for (const double epsilon : first.tuned_for ? std::vector{*first.tuned_for} : result.epsilon) {
    figure.series.push_back({"ε", report::Style::guide, report::neutral, {1, last_step}, {epsilon, epsilon}});
  }
  return figure;
}

/// Nothing without two dimensions to compare.
std::optional<report::Figure> throughput_figure(const SweepResult& result) {
  struct Work {
    double updates = 0;
    double seconds = 0;
  };
  std::map<std::string, std::map<std::int64_t, Work>> by_kernel;
  for (const Cell& cell : result.cells) {
    for (const auto& [number, replicate] : cell.replicates) {
      const Spec& spec = replicate.spec;
      if (replicate.divergence.count > 0 || spec.steps == 0) continue;
      Work& work = by_kernel[fmt::format("{}, {}, {}", spec.potential.name, spec.scheme.name,
                                         replicate.threads > 0 ? "a core" : "GPU")][spec.dim];
      work.updates += double(spec.chains) * double(spec.dim) * double(spec.steps);
      work.seconds += replicate.seconds_advancing * double(std::max<std::int64_t>(replicate.threads, 1));
    }
  }
  report::Figure figure{"throughput",
                        "Throughput against d",
                        "As the cells ran, with small ones sharing the machine; mixula bench times it alone.",
                        {"dimension d", Scale::log},
                        {"coordinate updates a second", Scale::log}};
  for (const auto& [kernel, by_dim] : by_kernel) {
    if (by_dim.size() < 2 || figure.series.size() == most_curves) continue;
    report::Series series{kernel, report::Style::points, int(figure.series.size())};
    for (const auto& [dim, work] : by_dim) {
      series.x.push_back(double(dim));
      series.y.push_back(work.updates / work.seconds);
    }
    figure.series.push_back(std::move(series));
  }
  return figure.series.empty() ? std::nullopt : std::optional(figure);
}

void add_table(Section& section, report::Table table) {
  if (table.rows.empty()) return;
  if (table.rows.size() > most_rows) {
    table.title += fmt::format(": the first {} of {} rows; the CSV files have all", most_rows, table.rows.size());
    table.rows.resize(most_rows);
  }
  table.folded = table.rows.size() > most_open_rows;
  section.blocks.emplace_back(std::move(table));
}

}  // namespace

report::Page sweep_page(const SweepResult& result, const Settings& settings) {
  const std::vector<Family> families = families_of(result);
  const std::vector<FitGroup> groups = groups_of_fits(result);
  std::map<std::size_t, std::set<std::string>> curves;
  for (const Family& family : families) {
    for (const std::size_t cell : family.cells) curves[cell].insert(family.metric);
  }
  FitGroup drawn;
  for (const FitGroup& group : groups) drawn.append_range(group);
  const std::map<std::size_t, ExactLines> exact = exact_lines(result, curves, drawn);

  Section opening;
  opening.blocks.emplace_back(Paragraph{fmt::format("{} cells; the curves of {} are drawn, and metrics.csv has all.",
                                                    result.cells.size(), curves.size())});
  for (const std::string& warning : warnings_of(result))
    opening.blocks.emplace_back(Paragraph{"Warning: " + warning, true});

  Section scaling{"Scaling"};
  for (const FitGroup& group : groups) scaling.blocks.emplace_back(fit_figure(result, group, exact));
  for (report::Table& table : fits_tables(result)) add_table(scaling, std::move(table));
  report::Table left_out{"Left out of the fits"};
  for (const std::string& line : omissions(result)) left_out.rows.push_back({line});
  add_table(scaling, std::move(left_out));
  add_table(scaling, steps_table(result));

  Section convergence{"Convergence"};
  for (const Family& family : families) {
    report::Figure figure = curve_figure(result, family, exact);
    if (std::ranges::contains(figure.series, report::Style::curve, &report::Series::style))
      convergence.blocks.emplace_back(std::move(figure));
  }
  add_table(convergence, cells_table(result));

  Section machine{"Spec and machine"};
  if (std::optional<report::Figure> figure = throughput_figure(result)) machine.blocks.emplace_back(*std::move(figure));
  report::Table spec;
  for (const auto& [key, value] : settings) spec.rows.push_back({key, value});
  machine.blocks.emplace_back(std::move(spec));

  report::Page page{result.keys.empty() ? "Sweep" : fmt::format("Sweep over {}", fmt::join(result.keys, ", "))};
  for (Section* section : {&opening, &scaling, &convergence, &machine}) {
    if (!section->blocks.empty()) page.sections.push_back(std::move(*section));
  }
  return page;
}

}  // namespace mixula::sweeping
