#include "sweep/exact_lines.hpp"

#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>

#include <array>
#include <cmath>

#include "report/page.hpp"
#include "sweep/analysis.hpp"
#include "sweep/curve.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::sweeping {
namespace {

/// Between steps, as a fit's points are.
double crossing_of(ExactLaw& law, const std::string& metric, double epsilon) {
  const std::int64_t steps = law.steps_to(metric, epsilon).value_or(0);
  if (steps == 0) return report::missing;
  const std::vector<std::optional<double>> values = law.after(metric, std::array{steps - 1, steps});
  const double above = values[0].value_or(0);
  const double below = values[1].value_or(0);
  if (above <= 0 || below <= 0) return double(steps);
  return double(steps) - std::log(epsilon / below) / std::log(above / below);
}

void fill(const SweepResult& result, const Cell& cell, ExactLines& lines) {
  std::optional<ExactLaw> law;
  try {
    law = ExactLaw::of(spec_of(cell));
  } catch (const InputError&) {
    // A stored sweep's data files may have moved, and its figures stand without the lines.
  }
  if (!law) return;
  for (auto& [metric, values] : lines.curves) {
    std::vector<std::int64_t> steps;
    for (const Point& point : curve_of(cell, metric).points) steps.push_back(std::int64_t(point.step));
    for (const std::optional<double>& value : law->after(metric, steps))
      values.push_back(value.value_or(report::missing));
  }
  for (auto& [metric, value] : lines.stationary) value = law->stationary(metric).value_or(report::missing);
  for (auto& [epsilon, value] : lines.steps_to) value = crossing_of(*law, result.metric, epsilon);
}

}  // namespace

std::map<std::size_t, ExactLines> exact_lines(const SweepResult& result,
                                              const std::map<std::size_t, std::set<std::string>>& curves,
                                              const std::vector<const Fit*>& fits) {
  std::map<std::size_t, ExactLines> lines;
  for (const auto& [cell, metrics] : curves) {
    for (const std::string& metric : metrics) lines[cell].curves[metric] = {};
  }
  for (const Fit* fit : fits) {
    for (const FitPoint& point : fit->points) {
      if (fit->against == Against::step_size) {
        lines[point.cell].stationary[fit->metric] = report::missing;
      } else {
        lines[point.cell].steps_to[fit->epsilon.value_or(1 / point.x)] = report::missing;
      }
    }
  }
  std::vector<std::size_t> cells;
  cells.reserve(lines.size());
  for (const auto& [cell, wanted] : lines) cells.push_back(cell);
  for_each_index(cells.size(), threads_for(0),
                 [&](std::size_t i) { fill(result, result.cells[cells[i]], lines.at(cells[i])); });
  return lines;
}

}  // namespace mixula::sweeping
