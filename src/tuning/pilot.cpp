#include "tuning/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace mixula::tuning {
namespace {

using backend::extents;
using backend::Matrix;

backend::Dynamics mala_on(const backend::Functor& potential, Index dim) {
  Component mala{"mala"};
  return {potential, model::make_scheme(mala, dim, 0).functor};
}

ChainOptions options_for(const Spec& spec, Index chains) {
  constexpr Seed another_key = 0xD1B5'4A32'D192'ED03;
  return {.dim = spec.dim,
          .chains = chains,
          .step_size = 1,
          .escape_radius = std::numeric_limits<double>::max(),
          .seed = spec.seed ^ another_key,
          .first_chain = spec.preconditioner.parameters.contains("warm_up")
                             ? std::min<Index>(spec.first_chain, max_chains - chains)
                             : 0};
}

}  // namespace

Pilot::Pilot(backend::Device& device, const model::Problem& problem, Index chains, const model::Preconditioner& map)
    : device_(&device),
      map_(map),
      potential_(problem.target.functor_on(device, sizeof(double))),
      states_(device, extents(chains, problem.spec.dim)),
      energies_(device, extents(chains)),
      workspace_(device),
      sampler_(device, states(), mala_on(potential_, problem.spec.dim), options_for(problem.spec, chains), map),
      evaluator_(device.stepping().make_evaluator(states(), potential_)) {}

void Pilot::set_map(model::Preconditioner map) {
  map_ = std::move(map);
  sampler_.replace(map_);
}

double Pilot::round(Index steps) {
  sampler_.set_step_size(step_size);
  sampler_.restart(step_);
  sampler_.advance(steps);
  step_ += steps;
  accepted_ = download(*device_, {sampler_.accepted(), states().rows});
  const double acceptance = std::accumulate(accepted_.begin(), accepted_.end(), 0.0) / double(states().rows * steps);
  // While rejections are few, their share grows like the step to the power 3/2.
  const double factor = std::pow(0.25 / std::max(1 - acceptance, 0.02), 0.5);
  step_size *= acceptance < 0.05 ? 0.1 : factor;
  return acceptance;
}

Pilot::Snapshot Pilot::snapshot(Index rows) {
  const Matrix first = states().row_range(0, std::min(rows, states().rows));
  const Matrix gradients = workspace_.carve(first)[0];
  evaluator_->evaluate(first, energies_.view().as<double>(), gradients.data);
  return {download_rows(*device_, first, first.rows), download_rows(*device_, gradients, first.rows)};
}

std::vector<double> Pilot::energies() {
  evaluator_->evaluate(states(), energies_.view().as<double>(), nullptr);
  return download(*device_, energies_.view());
}

void Pilot::replace_stragglers() {
  const std::vector<double> energies = this->energies();
  const double middle = quantile(energies, 0.5);
  const double highest = middle + 10 * (middle - quantile(energies, 0.25)) + 20;
  const bool most_move = !accepted_.empty() && quantile(accepted_, 0.5) > 0;
  const auto is_sound = [&](Index i) { return energies[i] <= highest && !(most_move && accepted_[i] == 0); };

  std::vector<Index> sound;
  for (Index i = 0; i < states().rows; ++i) {
    if (is_sound(i)) sound.push_back(i);
  }
  if (sound.empty() || std::ssize(sound) == states().rows) return;
  std::vector<Index> sources(states().rows);
  Index next = step_;
  for (Index i = 0; i < states().rows; ++i) sources[i] = is_sound(i) ? i : sound[next++ % std::ssize(sound)];
  const backend::Uploaded placed(*device_, sources);
  device_->map(states().rows, states().columns, backend::ReplaceRows{states(), placed.get()});
}

}  // namespace mixula::tuning
