#include "model/schedule.hpp"

#include <mixula/schemes/walk.hpp>

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"

namespace mixula::model {
namespace {

/// Where the geometric spacing would be under one step, the points take consecutive steps instead.
std::vector<std::int64_t> spaced_geometrically(std::int64_t count, std::int64_t last) {
  std::vector<std::int64_t> steps;
  if (count > 1) steps.push_back(0);
  std::int64_t step = 1;
  for (std::int64_t left = count - 2; left > 0 && step < last; --left) {
    steps.push_back(step);
    const double ratio = std::pow(double(last) / double(step), 1 / double(left));
    step = std::max<std::int64_t>(step + 1, std::llround(double(step) * ratio));
  }
  return steps;
}

}  // namespace

std::vector<std::int64_t> measuring_steps(const Spec& spec) {
  std::vector<std::int64_t> steps;
  if (const auto* count = std::get_if<std::int64_t>(&spec.measure_at)) {
    require_between("measure_at", *count, 1, 1'000'000);
    steps = spaced_geometrically(*count, spec.steps);
  } else {
    steps = std::get<std::vector<std::int64_t>>(spec.measure_at);
    const std::string range = fmt::format("each step listed must be from 0 to steps = {}", spec.steps);
    for (const std::int64_t step : steps) require(step >= 0 && step <= spec.steps, "measure_at", step, range);
  }
  steps.push_back(spec.steps);
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

double last_step_size(const Spec& spec) {
  return WalkRules{spec.step_size, spec.step_decay}.step_size_at<double>(std::max<Index>(spec.steps - 1, 0));
}

double time_after(const Spec& spec, std::int64_t steps) {
  const double decay = spec.step_decay;
  if (decay == 0) return spec.step_size * double(steps);
  constexpr std::int64_t summed = 1000;
  double total = 0;
  for (std::int64_t k = 1; k <= std::min(steps, summed); ++k) total += std::pow(double(k), -decay);
  if (steps > summed) {
    // The rest by the midpoint rule with its first correction, which is then good to 1e-14.
    const double low = summed + 0.5;
    const double high = double(steps) + 0.5;
    const double rise = 1 - decay;
    const double span = std::log(high / low);
    total += rise == 0 ? span : std::pow(low, rise) * std::expm1(rise * span) / rise;
    total += decay / 24 * (std::pow(high, -decay - 1) - std::pow(low, -decay - 1));
  }
  return spec.step_size * total;
}

}  // namespace mixula::model
