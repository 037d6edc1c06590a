#include "tuning/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/runtime.hpp"
#include "input/host_memory.hpp"
#include "model/draws.hpp"
#include "tuning/precision.hpp"
#include "tuning/step_size.hpp"
#include "tuning/user_code.hpp"
#include "tuning/warm_up.hpp"

namespace mixula::tuning {
namespace {

using backend::Device;
using backend::extents;
using backend::Matrix;
using backend::OwnedMatrix;
using model::Preconditioner;
using model::Problem;

Index warm_up_chains(const Problem& problem) {
  const Index least = chains_to_learn_from(problem.spec.dim, problem.preconditioning.dense);
  return std::max<Index>(problem.start.is_warm ? problem.spec.chains : std::min<Index>(problem.spec.chains, 4 * least),
                         least);
}

/// A warm-up of other chains than the run's is small, and every rank takes all of it.
ranks::Group warm_up_group(const Problem& problem, const ranks::Group& group) {
  return problem.start.is_warm && warm_up_chains(problem) == problem.spec.chains ? group : ranks::Group();
}

/// The survey's points do not depend on which chains are run, so that every share of an ensemble makes the same
/// choices.
template <class Draw>
Dense few_draws(Device& device, Index dim, const Draw& draw) {
  const OwnedMatrix points(device, extents(Probe::size_for(dim), dim));
  draw(points.view());
  return download_rows(device, points.view(), points.view().rows);
}

/// The chains that it is learnt on give the typical points, and a warm start too.
bool learn_preconditioner(Device& device, const Problem& problem, const ranks::Group& group, Survey& survey,
                          Tuning& tuning) {
  const Spec& spec = problem.spec;
  Pilot pilot(device, problem, warm_up_chains(problem),
              Preconditioner::identity(spec.dim, problem.preconditioning.dense), warm_up_group(problem, group));
  const ranks::Spread states = pilot.all_states();
  model::draw_start(device, problem, states.own, problem.start.is_warm ? spec.first_chain + states.first : 0);
  const bool arrived = warm_up(pilot, problem.preconditioning.warm_up.value());
  survey.typical.values = download_range(device, states, 0, survey.start.rows);
  survey.map = pilot.map();
  if (!problem.start.is_warm) return arrived;
  survey.start = survey.typical;
  const ranks::Spread run = ranks::Spread::deal(group, extents(spec.chains, spec.dim), spec.superchain_size);
  const Matrix& kept = tuning.warm_states.emplace(device, run.own).view();
  device.map(kept.rows, kept.columns, backend::CopyColumns{states.own_among(run.first, kept.rows), 0, kept});
  return arrived;
}

/// Sends a few other chains ahead, to see where the run's will go.
bool scout(Device& device, const Problem& problem, Survey& survey) {
  constexpr Index widest_dense = 64;
  constexpr Index settling_steps = 100;
  const Index dim = problem.spec.dim;
  Pilot pilot(device, with_survey_seed(problem), survey.start.rows, Preconditioner::identity(dim, dim <= widest_dense));
  upload(device, survey.start.values, pilot.states());
  const bool arrived = warm_up(pilot, settling_steps);
  survey.typical = download_rows(device, pilot.states(), survey.start.rows);
  return arrived;
}

/// Returns whether the typical points are known to be the target's.
bool find_typical_points(Device& device, const Problem& problem, const ranks::Group& group, Survey& survey,
                         Tuning& tuning) {
  const Spec& spec = problem.spec;
  if (problem.preconditioning.warm_up) {
    return learn_preconditioner(device, problem.start.is_warm ? problem : with_survey_seed(problem), group, survey,
                                tuning);
  }
  if (problem.target.has_draws()) {
    survey.typical = few_draws(
        device, spec.dim, [&](const Matrix& out) { model::draw_reference(device, with_survey_seed(problem), out); });
    return true;
  }
  // Scouts read all of the data at every step, which is what batches are there to avoid.
  const bool is_worth_it = spec.precision != Precision::float64 && !problem.scheme.functor.needs.samples_rows;
  return (spec.auto_step_size || is_worth_it) && scout(device, problem, survey);
}

/// The CPU evaluates a coupled potential on a whole tile of chains in each thread, however few there are.
double bytes_for_survey(Device& device, const Problem& problem) {
  constexpr double copies_of_points = 21;
  const Matrix points = extents(Probe::size_for(problem.spec.dim), problem.spec.dim);
  const bool has_pilot =
      problem.preconditioning.warm_up || !problem.target.has_draws() || problem.scheme.functor.needs.may_reject;
  backend::Dynamics dynamics{problem.target.functor, {.needs = {.vectors = 2, .may_reject = has_pilot}}};
  if (has_pilot) dynamics.whitening.emplace();
  return copies_of_points * double(points.bytes()) +
         (problem.spec.backend == Backend::cuda ? 0 : device.stepping().sampler_bytes(points, dynamics));
}

}  // namespace

Tuning tune(Device& device, Problem& problem, const ranks::Group& group) {
  Spec& spec = problem.spec;
  Tuning tuning;
  if (problem.limits_follow_from_profile() && !spec.auto_step_size) return tuning;

  const gpu::Phase phase("mixula tune");
  require_host_memory(bytes_for_survey(device, problem), "surveying this potential", "lower dim or threads");
  Probe probe(device, problem, sizeof(double));
  const Dense start = few_draws(
      device, spec.dim, [&](const Matrix& out) { model::draw_start(device, with_survey_seed(problem), out, 0); });
  Survey survey{start, start, Preconditioner::identity(spec.dim, false)};
  require_finite_at_start(probe, survey.start);
  if (problem.target.gradient_is_unchecked) require_matching_gradient(probe, survey.start);
  const bool arrived = find_typical_points(device, problem, group, survey, tuning);
  if (const auto& covariance = problem.preconditioning.covariance) {
    Dense points = survey.typical;
    survey.map = Preconditioner::of(*covariance, centre_columns(points));
  }
  if (problem.preconditioning.is_wanted()) tuning.preconditioner = survey.map;
  if (spec.auto_step_size) spec.step_size = choose_step_size(device, problem, probe, survey);

  if (problem.limits_follow_from_profile()) {
    model::apply_profile_limits(problem);
  } else {
    if (!arrived && spec.precision == Precision::automatic) spec.precision = Precision::float64;
    spec.precision = measure_precision(device, problem, probe, survey);
  }
  if (!arrived && (spec.auto_step_size || problem.preconditioning.warm_up)) {
    problem.warnings.emplace_back(
        "the warm-up's chains were not seen to reach the target; check that the density can be normalised, start "
        "nearer its bulk, or use preconditioner = dense");
  }
  if (spec.auto_step_size) {
    if (const std::optional<std::string> warning = too_few_steps(problem, survey)) problem.warnings.push_back(*warning);
  }
  return tuning;
}

double bytes_for_warm_up(const Problem& problem, const ranks::Group& group) {
  // The states, their whitened copy, what is kept of them, and four vectors where those are not in registers.
  constexpr double copies = 7;
  const Index chains = backend::ceil_div(warm_up_chains(problem), warm_up_group(problem, group).size());
  return problem.preconditioning.warm_up ? copies * 8 * double(chains) * double(problem.spec.dim) : 0;
}

}  // namespace mixula::tuning
