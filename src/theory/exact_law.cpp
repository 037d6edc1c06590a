#include <mixula/exact_law.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "input/checks.hpp"
#include "theory/law.hpp"
#include "theory/reduction.hpp"

namespace mixula {
namespace {

using theory::Metric;

std::optional<double> value_of(theory::Law& law, std::string_view name, theory::When when) {
  static const std::map<std::string_view, Metric> metrics{
      {"r", Metric::r},   {"r2", Metric::r2}, {"m_s", Metric::m_s},       {"energy", Metric::energy},
      {"kl", Metric::kl}, {"tv", Metric::tv}, {"renyi2", Metric::renyi2}, {"chi2", Metric::renyi2},
      {"w1", Metric::w1}, {"w2", Metric::w2}, {"w_beta", Metric::w_beta}, {"fisher", Metric::fisher}};
  const auto metric = metrics.find(name);
  if (metric == metrics.end()) return std::nullopt;
  std::optional<double> value = law.at(metric->second, when);
  if (value && name == "chi2") value = std::expm1(*value);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

ExactLaw::ExactLaw(std::unique_ptr<theory::Law> law) : law_(std::move(law)) {}
ExactLaw::ExactLaw(ExactLaw&& other) noexcept = default;
ExactLaw& ExactLaw::operator=(ExactLaw&& other) noexcept = default;
ExactLaw::~ExactLaw() = default;

std::optional<ExactLaw> ExactLaw::of(const Spec& spec) {
  if (spec.auto_step_size || spec.step_decay != 0) return std::nullopt;
  require_positive("step_size", spec.step_size);
  model::Problem problem = theory::resolve_exactly(spec);
  std::unique_ptr<theory::Law> law = theory::gaussian_law(problem);
  if (!law) law = theory::carried_law(std::move(problem));
  if (!law) return std::nullopt;
  return ExactLaw(std::move(law));
}

std::vector<std::optional<double>> ExactLaw::after(std::string_view metric, std::span<const std::int64_t> steps) {
  std::vector<std::optional<double>> values;
  for (const std::int64_t step : steps) {
    require_between("steps", step, 0, max_steps);
    values.push_back(value_of(*law_, metric, step));
  }
  return values;
}

std::optional<double> ExactLaw::stationary(std::string_view metric) { return value_of(*law_, metric, std::nullopt); }

std::optional<std::int64_t> ExactLaw::steps_to(std::string_view metric, double epsilon) {
  const std::optional<double> limit = stationary(metric);
  if (!limit || !(*limit <= epsilon)) return std::nullopt;
  const auto is_above = [&](std::int64_t step) {
    const std::optional<double> value = value_of(*law_, metric, step);
    return !value || *value > epsilon;
  };

  // A curve can dip under epsilon and come back, so find where it has settled and search backwards from there.
  std::int64_t below = 1;
  for (int settled = 0;; below *= 2) {
    const std::optional<double> value = value_of(*law_, metric, below);
    const bool has_escaped = !value && !value_of(*law_, "r2", below);
    if (has_escaped || below > max_steps) return std::nullopt;
    const double allowed = std::min(epsilon - *limit, std::abs(*limit)) / 4 + 1e-9 * std::abs(epsilon);
    settled = value && std::abs(*value - *limit) <= allowed ? settled + 1 : 0;
    if (settled == 2) break;
  }
  const auto before = [](std::int64_t step) { return step - 1 - step / 16; };
  while (below > 0 && !is_above(before(below))) below = before(below);
  for (std::int64_t above = before(below); below - above > 1;) {
    const std::int64_t middle = (above + below) / 2;
    (is_above(middle) ? above : below) = middle;
  }
  return below;
}

}  // namespace mixula
