#include "tuning/step_size.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#include "backend/memory.hpp"
#include "input/checks.hpp"
#include "model/draws.hpp"
#include "model/schedule.hpp"
#include "tuning/pilot.hpp"

namespace mixula::tuning {
namespace {

using model::Overshoot;

/// Step times curvature. ULA's variance is too large by half of it.
constexpr double bias_share = 0.05;
constexpr int power_rounds = 16;

/// The points that stand for a law, a probe's worth at a time. A few hundred would leave the step to chance.
struct Batches {
  static constexpr Index usual_count = 32;

  std::function<Dense(Index batch)> points;
  Index count = 1;
  bool are_draws = false;  ///< Of a law that has more; else they are all that is known.
};

Batches only(const Dense& points) {
  return {[&points](Index /*batch*/) { return points; }};
}

/// `draw` fills a matrix with the rows from a given one on.
template <class Draw>
Batches drawn(backend::Device& device, const Dense& like, Draw draw) {
  const auto points = [&device, &like, draw](Index batch) {
    const backend::OwnedMatrix room(device, backend::extents(like.rows, like.columns));
    draw(room.view(), batch * like.rows);
    return download_rows(device, room.view(), like.rows);
  };
  return {points, Batches::usual_count, true};
}

Batches batches_of_start(backend::Device& device, const model::Problem& problem, const Survey& survey) {
  Batches batches = drawn(device, survey.start, [&](const backend::Matrix& out, Index first) {
    model::draw_start(device, problem, out, first);
  });
  if (problem.start.sample) return {batches.points, backend::ceil_div(problem.start.sample->rows, survey.start.rows)};
  return problem.start.sigma == 0 ? only(survey.start) : batches;
}

Batches batches_of_target(backend::Device& device, const model::Problem& problem, const Survey& survey) {
  if (!problem.target.has_draws() || problem.preconditioning.warm_up) return only(survey.typical);
  return drawn(device, survey.typical,
               [&](const backend::Matrix& out, Index first) { model::draw_reference(device, problem, out, first); });
}

/// What the gradients at all of a law's points show.
struct Screening {
  double mean_square = 0;
  Dense steepest{};       ///< The points with the largest gradients, which are where a step overshoots.
  Index passed_over = 0;  ///< How many of those may be stiffer than the step allows for.
};

/// Products of the Hessian in whitened coordinates, as differences of gradients. Over the width of a step they stay
/// finite at a kink.
class Curvature {
 public:
  Curvature(Probe& probe, const model::Preconditioner& map) : probe_(&probe), map_(&map) {}

  Screening screen(const Batches& batches) {
    // The stiffest of many draws is as much chance as that of a few, so a quantile stands for it.
    constexpr Index one_in = 512;
    Screening found;
    std::vector<double> kept_squares;
    Index rows = 0;
    for (Index batch = 0; batch < batches.count; ++batch) {
      const Dense points = batches.points(batch);
      const Dense gradients = map_->whiten_gradients(probe_->at(points).gradients);
      if (batch == 0) {
        found.steepest = {batches.are_draws ? points.rows / 4 : points.rows, points.columns};
        kept_squares.assign(found.steepest.rows, -1);
      }
      for (Index i = 0; i < points.rows; ++i) {
        const double square = dot(gradients.row(i), gradients.row(i));
        found.mean_square += square;
        const auto least = std::ranges::min_element(kept_squares);
        if (square <= *least) continue;
        *least = std::isnan(square) ? 0 : square;
        std::ranges::copy(points.row(i), found.steepest.row(least - kept_squares.begin()).begin());
      }
      rows += points.rows;
    }
    found.mean_square /= double(rows);
    found.passed_over = batches.are_draws ? rows / one_in : 0;
    return found;
  }

  /// The largest eigenvalue of the Hessian averaged over the points, from a first guess. One batch finds its
  /// direction, and several its size.
  double of_mean(const Batches& batches, double curvature) {
    constexpr Index most_averaged = 8;
    const Dense first = batches.points(0);
    Dense direction = probe_->directions(1);
    normalise(direction.row(0));
    for (int round = 1; round <= power_rounds; ++round) {
      Dense directions{first.rows, first.columns};
      for (Index i = 0; i < first.rows; ++i) std::ranges::copy(direction.values, directions.row(i).begin());
      const double width = std::sqrt(2 * bias_share / curvature);
      const Index count = round == power_rounds ? std::min(batches.count, most_averaged) : 1;
      Dense products = times(first, directions, width);
      for (Index batch = 1; batch < count; ++batch)
        products = moved(std::move(products), 1, times(batches.points(batch), directions, width));
      direction.values = centre_columns(products);
      const double found = normalise(direction.row(0)) / double(count);
      if (!(found > 0 && std::isfinite(found))) break;
      curvature = found;
    }
    return curvature;
  }

  /// The largest eigenvalue in size at any of the steepest points, but those that are passed over.
  double worst(const Screening& screening, double width) {
    const Dense& points = screening.steepest;
    Dense directions = probe_->directions(points.rows);
    std::vector<double> largest(points.rows);
    for (int round = 0; round <= power_rounds; ++round) {
      if (round > 0) directions = times(points, directions, width);
      for (Index i = 0; i < points.rows; ++i) {
        const double found = normalise(directions.row(i));
        if (round > 0 && std::isfinite(found)) largest[i] = std::max(largest[i], found);
      }
    }
    std::ranges::sort(largest, std::greater());
    return largest[screening.passed_over];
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

/// Half as far again from the mean, which is about where the outermost of millions of states lie.
Screening into_the_tails(Screening screening, const std::vector<double>& mean) {
  Dense& points = screening.steepest;
  for (Index i = 0; i < points.rows; ++i) {
    for (Index j = 0; j < points.columns; ++j) points(i, j) += (points(i, j) - mean[j]) / 2;
  }
  return screening;
}

double accepted_step(backend::Device& device, const model::Problem& problem, const Survey& survey, double guess) {
  Pilot pilot(device, problem, survey.typical.rows, survey.map);
  upload(device, survey.typical.values, pilot.states());
  pilot.step_size = guess;
  for (int round = 0; round < 16; ++round) pilot.round(10);
  return pilot.step_size;
}

}  // namespace

double to_three_digits(double step) { return std::strtod(fmt::format("{:.3g}", step).c_str(), nullptr); }

double choose_step_size(backend::Device& device, const model::Problem& given, Probe& probe, const Survey& survey) {
  const model::Problem problem = with_survey_seed(given);
  const model::Scheme& scheme = problem.scheme;
  Curvature curvature(probe, survey.map);
  const Batches of_target = batches_of_target(device, problem, survey);
  const Screening target = curvature.screen(of_target);
  // Under the target, the mean square of the gradient is the trace of the mean Hessian.
  const double trace = target.mean_square;
  const double mean_curvature = trace / double(problem.spec.dim);
  require(mean_curvature > 0 && std::isfinite(mean_curvature), "step_size", "auto",
          "the gradient is zero or not finite where the chains are; give a number");
  const double typical = std::max(mean_curvature, curvature.of_mean(of_target, mean_curvature));

  // This is the step that plain ULA would take.
  double step = bias_share / typical;
  const double width = std::sqrt(2 * step);
  if (scheme.overshoot == Overshoot::is_rejected) step = accepted_step(device, problem, survey, 4 * step);
  if (scheme.overshoot == Overshoot::is_tamed) {
    // Taming weakens the drift by the step times the size of the gradient.
    step = std::min(step, bias_share / 2 / std::sqrt(scheme.acts_by_coordinate ? typical : trace));
  } else if (!problem.start.from_target && !problem.start.is_warm) {
    step = std::min(step, 1 / curvature.worst(curvature.screen(batches_of_start(device, problem, survey)), width));
  }
  if (scheme.overshoot == Overshoot::diverges) {
    step = std::min({step, 1 / curvature.worst(target, width),
                     2 / curvature.worst(into_the_tails(target, column_means(survey.typical)), width)});
  }
  return to_three_digits(std::pow(step / scheme.strain, 1.0 / scheme.power));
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
