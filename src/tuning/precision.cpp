#include "tuning/precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "input/checks.hpp"
#include "model/schedule.hpp"

namespace mixula::tuning {
namespace {

/// A few points may sit on a kink, or far out in a heavy tail.
constexpr double most_points = 0.95;

double noise_of(const model::Problem& problem) {
  return std::sqrt(2 * std::pow(model::last_step_size(problem.spec), problem.scheme.power));
}

/// The size that a chain's largest coordinate reaches, in the coordinates that are advanced.
double size_of(const Survey& survey) {
  double size = 0;
  for (const Dense* points : {&survey.start, &survey.typical}) {
    const Dense whitened = survey.map.whiten_points(*points);
    std::vector<double> largest;
    for (Index i = 0; i < whitened.rows; ++i) {
      const auto [least, most] = std::ranges::minmax(whitened.row(i));
      largest.push_back(std::max(-least, most));
    }
    size = std::max(size, quantile(largest, most_points));
  }
  return size;
}

/// What float32 gets wrong at the points, if its errors pass `slack` times those that are safe to ignore.
std::optional<std::string> fault_at(const Dense& points, const model::Problem& problem, Probe& precise, Probe& coarse,
                                    const model::Preconditioner& map, double slack) {
  const Values right = precise.at(points);
  const Values rounded = coarse.at(points);
  const Dense gradients = map.whiten_gradients(right.gradients);
  const Dense errors = map.whiten_gradients(moved(rounded.gradients, -1, right.gradients));
  std::vector<double> squares;
  squares.reserve(points.rows);
  for (Index i = 0; i < points.rows; ++i) squares.push_back(dot(gradients.row(i), gradients.row(i)));
  // At a mode the gradient is all rounding, which matters only beside the noise.
  const double usual = std::max(quantile(squares, 0.5), 1e-4 / std::pow(noise_of(problem), 2));
  std::vector<double> shares;
  std::vector<double> gaps;
  for (Index i = 0; i < points.rows; ++i) {
    shares.push_back(std::sqrt(dot(errors.row(i), errors.row(i)) / (squares[i] + usual)));
    gaps.push_back(std::abs(rounded.energies[i] - right.energies[i]) + 0x1p-24 * std::abs(right.energies[i]));
  }
  if (!std::isfinite(quantile(shares, 1))) return "its gradient overflows";
  if (quantile(shares, most_points) > 1e-3 * slack) return "its gradient has too few digits";
  const model::Scheme& scheme = problem.scheme;
  const double difference = scheme.smoothing ? scheme.smoothing->width(model::last_step_size(problem.spec)) *
                                                   std::sqrt(usual / double(points.columns))
                                             : 1;
  if (scheme.subtracts_energies && quantile(gaps, most_points) > 0.003 * slack * difference) {
    return fmt::format("{} subtracts energies, whose rounding would bias it", problem.spec.scheme.name);
  }
  return std::nullopt;
}

}  // namespace

Precision measure_precision(backend::Device& device, const model::Problem& problem, Probe& precise,
                            const Survey& survey) {
  const Spec& spec = problem.spec;
  const double noise = noise_of(problem);
  const double size = size_of(survey);
  const auto too_coarse = [&] {
    return fmt::format("coordinates reach {:.3g}, too large for the noise of {:.2g} that step_size = {} gives", size,
                       noise, spec.step_size);
  };
  require(noise >= 16 * size * 0x1p-52, "precision", "float64",
          too_coarse() + "; take a larger step, or move the target and the start nearer the origin");
  if (spec.precision == Precision::float64) return Precision::float64;

  // Asked for by name, float32 is refused only well past where it would not be chosen.
  const double slack = spec.precision == Precision::float32 ? 8 : 1;
  std::optional<std::string> fault;
  if (noise * slack < 128 * size * 0x1p-23) fault = too_coarse();
  if (size * std::sqrt(spec.dim) > 1e14 || noise < 1e-15) fault = "squares of its coordinates overflow or underflow";
  if (!fault) {
    Probe coarse(device, problem, sizeof(float));
    fault = fault_at(survey.typical, problem, precise, coarse, survey.map, slack);
    if (!fault) fault = fault_at(survey.start, problem, precise, coarse, survey.map, slack);
  }
  require(!fault || spec.precision == Precision::automatic, "precision", "float32",
          fault.value_or("") + "; use precision = float64");
  return fault ? Precision::float64 : Precision::float32;
}

}  // namespace mixula::tuning
