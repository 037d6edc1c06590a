#include "tuning/step_size.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "input/checks.hpp"
#include "model/schedule.hpp"
#include "tuning/pilot.hpp"

namespace mixula::tuning {
namespace {

using model::Overshoot;

/// Step times curvature. ULA's variance is too large by half of it.
constexpr double bias_share = 0.05;
constexpr int power_rounds = 16;

/// Products of the Hessian in whitened coordinates, as differences of gradients. Over the width of a step they stay
/// finite at a kink.
class Curvature {
 public:
  Curvature(Probe& probe, const model::Preconditioner& map) : probe_(&probe), map_(&map) {}

  /// The largest eigenvalue of the Hessian averaged over the points, from a first guess.
  double of_mean(const Dense& points, double curvature) {
    Dense direction = probe_->directions(1);
    normalise(direction.row(0));
    for (int round = 0; round < power_rounds; ++round) {
      Dense directions{points.rows, points.columns};
      for (Index i = 0; i < points.rows; ++i) std::ranges::copy(direction.values, directions.row(i).begin());
      Dense products = times(points, directions, std::sqrt(2 * bias_share / curvature));
      direction.values = centre_columns(products);
      const double found = normalise(direction.row(0));
      if (!(found > 0 && std::isfinite(found))) break;
      curvature = found;
    }
    return curvature;
  }

  /// The largest eigenvalue in size at any of the points.
  double worst(const Dense& points, double width) {
    Dense directions = probe_->directions(points.rows);
    double largest = 0;
    for (int round = 0; round <= power_rounds; ++round) {
      if (round > 0) directions = times(points, directions, width);
      for (Index i = 0; i < points.rows; ++i) {
        const double found = normalise(directions.row(i));
        if (round > 0 && std::isfinite(found)) largest = std::max(largest, found);
      }
    }
    return largest;
  }

 private:
  static double normalise(std::span<double> direction) {
    const double length = std::sqrt(dot(direction, direction));
    for (double& entry : direction) entry /= length;
    return length;
  }

  Dense times(const Dense& points, const Dense& directions, double width) {
    const Dense shifts = map_->displacements_in_user(directions);
    const Dense change = moved(probe_->at(moved(points, width, shifts)).gradients, -1,
                               probe_->at(moved(points, -width, shifts)).gradients);
    return moved({points.rows, points.columns}, 0.5 / width, map_->whiten_gradients(change));
  }

  Probe* probe_;
  const model::Preconditioner* map_;
};

/// Half as far again from their mean, which is about where the outermost of millions of states lie.
Dense into_the_tails(const Dense& points) {
  Dense offsets = points;
  centre_columns(offsets);
  return moved(points, 0.5, offsets);
}

double accepted_step(backend::Device& device, const model::Problem& problem, const Survey& survey, double guess) {
  Pilot pilot(device, problem, survey.typical.rows, survey.map);
  upload(device, survey.typical.values, pilot.states());
  pilot.step_size = guess;
  for (int round = 0; round < 16; ++round) pilot.round(10);
  return pilot.step_size;
}

/// Two digits are all that the estimate has, and all that a user need copy.
double rounded_down(double step) {
  const double unit = std::pow(10.0, std::floor(std::log10(step)) - 1);
  return std::strtod(fmt::format("{:.2g}", std::floor(step / unit) * unit).c_str(), nullptr);
}

}  // namespace

double choose_step_size(backend::Device& device, const model::Problem& problem, Probe& probe, const Survey& survey) {
  const model::Scheme& scheme = problem.scheme;
  const Dense gradients = survey.map.whiten_gradients(probe.at(survey.typical).gradients);
  // Under the target, the mean square of the gradient is the trace of the mean Hessian.
  const double trace = dot(gradients.values, gradients.values) / double(gradients.rows);
  const double mean_curvature = trace / double(gradients.columns);
  require(mean_curvature > 0 && std::isfinite(mean_curvature), "step_size", "auto",
          "the gradient is zero or not finite where the chains are; give a number");
  Curvature curvature(probe, survey.map);
  const double typical = std::max(mean_curvature, curvature.of_mean(survey.typical, mean_curvature));

  // This is the step that plain ULA would take.
  double step = bias_share / typical;
  const double width = std::sqrt(2 * step);
  if (scheme.overshoot == Overshoot::is_rejected) step = accepted_step(device, problem, survey, 4 * step);
  if (scheme.overshoot == Overshoot::is_tamed) {
    // Taming weakens the drift by the step times the size of the gradient.
    step = std::min(step, bias_share / 2 / std::sqrt(scheme.acts_by_coordinate ? typical : trace));
  } else if (!problem.start.from_target && !problem.preconditioning.warm_up) {
    step = std::min(step, 1 / curvature.worst(survey.start, width));
  }
  if (scheme.overshoot == Overshoot::diverges) {
    step = std::min(
        {step, 1 / curvature.worst(survey.typical, width), 2 / curvature.worst(into_the_tails(survey.typical), width)});
  }
  return rounded_down(std::pow(step / scheme.strain, 1.0 / scheme.power));
}

std::optional<std::string> too_few_steps(const model::Problem& problem, const Survey& survey) {
  const Spec& spec = problem.spec;
  if (problem.start.from_target || spec.steps == 0) return std::nullopt;
  const Dense points = survey.map.whiten_points(survey.typical);
  double widest = 0;
  std::vector<double> column(points.rows);
  for (Index j = 0; j < points.columns; ++j) {
    for (Index i = 0; i < points.rows; ++i) column[i] = points(i, j);
    widest = std::max(widest, (quantile(column, 0.84) - quantile(column, 0.16)) / 2);
  }
  // A Gaussian of this width forgets its start at the rate 1 / width^2.
  const double needed = 3 * widest * widest;
  const double time = model::time_after(spec, spec.steps);
  if (time >= needed) return std::nullopt;
  return fmt::format(
      "step_size = auto chose {}, and {} such steps are too few to cross the target; that takes about {:.1g}{}",
      spec.step_size, spec.steps, double(spec.steps) * needed / time,
      problem.preconditioning.is_wanted() ? "" : ", or fewer with a preconditioner");
}

}  // namespace mixula::tuning
