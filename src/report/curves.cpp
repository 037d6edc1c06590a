#include "report/curves.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixula::report {
namespace {

bool has_any(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

void add_curve(Figure& figure, const Curve& curve, const std::string& label, int colour) {
  Series measured{label, Style::curve, colour, curve.steps, curve.values};
  for (std::size_t i = 0; i < curve.errors.size(); ++i) {
    measured.low.push_back(curve.values[i] - band_errors * curve.errors[i]);
    measured.high.push_back(curve.values[i] + band_errors * curve.errors[i]);
  }
  Series capped{std::ranges::contains(figure.series, Style::censored, &Series::style) ? "" : "capped", Style::censored,
                colour};
  for (std::size_t i = 0; i < curve.is_capped.size(); ++i) {
    if (!curve.is_capped[i]) continue;
    capped.x.push_back(curve.steps[i]);
    capped.y.push_back(std::exchange(measured.y[i], missing));
    if (!measured.low.empty()) measured.low[i] = measured.high[i] = missing;
  }
  // The key lists the curves first.
  const auto is_curve = [](const Series& series) { return series.style == Style::curve; };
  figure.series.insert(std::ranges::find_if_not(figure.series, is_curve), std::move(measured));
  if (!capped.x.empty()) figure.series.push_back(std::move(capped));
  if (has_any(curve.exact)) figure.series.push_back({"exact law", Style::exact, neutral, curve.steps, curve.exact});
  if (has_any(curve.floors)) figure.series.push_back({"noise floor", Style::floor, neutral, curve.steps, curve.floors});
}

Scale scale_for_steps(std::span<const double> steps) {
  return steps.size() > 3 && steps[(steps.size() - 1) / 2] < 0.15 * steps.back() ? Scale::log : Scale::linear;
}

Scale scale_for_values(const Curve& curve) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const double value : curve.values) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  double floor = 0;
  for (const double level : curve.floors) floor = std::fmax(floor, level);
  // Of noise about zero, a log axis would show only the half that is too high.
  const bool is_distance = floor > 0 && (least > 0 || most > 10 * floor);
  return is_distance || (least > 0 && most > 30 * least) ? Scale::log : Scale::linear;
}

std::vector<std::size_t> thinned(std::span<const double> steps, Scale scale, std::size_t most) {
  const auto position = [&](std::size_t i) { return scale == Scale::log ? std::log1p(steps[i]) : steps[i]; };
  const double spacing = steps.size() <= most ? 0 : (position(steps.size() - 1) - position(0)) / double(most - 2);
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i == 0 || i + 1 == steps.size() || position(i) - position(kept.back()) >= spacing) kept.push_back(i);
  }
  return kept;
}

}  // namespace mixula::report
