#include "tuning/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "input/activity.hpp"

namespace mixula::tuning {
namespace {

using backend::extents;
using backend::Matrix;

backend::Dynamics mala_on(const backend::Functor& potential, Index dim) {
  Component mala{"mala"};
  return {potential, model::make_scheme(mala, dim, 0).functor};
}

ChainOptions options_for(const model::Problem& problem, const ranks::Spread& states) {
  const Spec& spec = problem.spec;
  const Index chains = states.rows;
  constexpr Seed another_key = 0xD1B5'4A32'D192'ED03;
  return {.dim = spec.dim,
          .chains = chains,
          .step_size = 1,
          .escape_radius = std::numeric_limits<double>::max(),
          .seed = spec.seed ^ another_key,
          .first_chain =
              states.first + (problem.start.is_warm ? std::min<Index>(spec.first_chain, max_chains - chains) : 0)};
}

}  // namespace

Pilot::Pilot(backend::Device& device, const model::Problem& problem, Index chains, const model::Preconditioner& map,
             const ranks::Group& group)
    : device_(&device),
      map_(map),
      potential_(problem.target.functor_on(device, sizeof(double))),
      dealt_(ranks::Spread::deal(group, extents(chains, problem.spec.dim), problem.spec.superchain_size)),
      states_(device, dealt_.own),
      energies_(device, extents(dealt_.own.rows)),
      workspace_(device),
      sampler_(device, states(), mala_on(potential_, problem.spec.dim), options_for(problem, dealt_), map),
      evaluator_(device.stepping().make_evaluator(states(), potential_)) {}

void Pilot::set_map(model::Preconditioner map) {
  map_ = std::move(map);
  sampler_.replace(map_);
}

double Pilot::round(Index steps) {
  announce_activity("running pilot chains, to tune the run or to make its reference");
  sampler_.set_step_size(step_size);
  sampler_.restart(step_);
  sampler_.advance(steps);
  step_ += steps;
  accepted_ = dealt_.group.joined(download(*device_, {sampler_.accepted(), states().rows}));
  const double acceptance = std::ranges::fold_left(accepted_, 0.0, std::plus()) / double(dealt_.rows * steps);
  // While rejections are few, their share grows like the step to the power 3/2.
  const double factor = std::pow(0.25 / std::max(1 - acceptance, 0.02), 0.5);
  step_size *= acceptance < 0.05 ? 0.1 : factor;
  return acceptance;
}

Pilot::Snapshot Pilot::snapshot(Index rows) {
  const Matrix own = all_states().own_among(0, rows);
  std::vector<double> gradients;
  if (own.rows > 0) {
    const Matrix room = workspace_.carve(own)[0];
    evaluator_->evaluate(own, energies_.view().as<double>(), room.data);
    gradients = download(*device_, room);
  }
  const Index count = std::min(rows, dealt_.rows);
  return {{count, own.columns, download_range(*device_, all_states(), 0, count)},
          {count, own.columns, dealt_.group.joined(gradients)}};
}

std::vector<double> Pilot::energies() {
  evaluator_->evaluate(states(), energies_.view().as<double>(), nullptr);
  return dealt_.group.joined(download(*device_, energies_.view()));
}

void Pilot::replace_stragglers() {
  const std::vector<double> energies = this->energies();
  const double middle = quantile(energies, 0.5);
  const double highest = middle + 10 * (middle - quantile(energies, 0.25)) + 20;
  const bool most_move = !accepted_.empty() && quantile(accepted_, 0.5) > 0;
  // One that is stuck below most of the others has found a narrow part of the target.
  const auto is_sound = [&](Index i) { return energies[i] <= (most_move && accepted_[i] == 0 ? middle : highest); };

  std::vector<Index> sound;
  for (Index i = 0; i < dealt_.rows; ++i) {
    if (is_sound(i)) sound.push_back(i);
  }
  if (sound.empty() || std::ssize(sound) == dealt_.rows) return;
  std::vector<Index> sources(dealt_.rows);
  Index next = step_;
  for (Index i = 0; i < dealt_.rows; ++i) sources[i] = is_sound(i) ? i : sound[next++ % std::ssize(sound)];
  replace_rows(*device_, all_states(), sources);
}

}  // namespace mixula::tuning
