#pragma once

#include <memory>
#include <vector>

#include "model/preconditioned_sampler.hpp"
#include "ranks/spread.hpp"
#include "tuning/probe.hpp"

namespace mixula::tuning {

/// Chains in float64 that mala advances, under a step and a preconditioner that may change between rounds. Their noise
/// is independent of the run's.
class Pilot {
 public:
  /// The caller fills the states. A group shares the chains as it does a run's, and each of its ranks makes every call.
  Pilot(backend::Device& device, const model::Problem& problem, Index chains, const model::Preconditioner& map,
        const ranks::Group& group = ranks::Group());

  /// Those of this rank.
  [[nodiscard]] const backend::Matrix& states() const { return states_.view(); }
  [[nodiscard]] ranks::Spread all_states() const { return dealt_.with(states()); }
  [[nodiscard]] const model::Preconditioner& map() const { return map_; }
  void set_map(model::Preconditioner map);

  /// Advances, and then moves the step size towards an acceptance of three in four. Returns the acceptance.
  double round(Index steps);
  double step_size = 0.1;

  /// The first chains, and the gradients there.
  struct Snapshot {
    Dense points;
    Dense gradients;
  };
  [[nodiscard]] Snapshot snapshot(Index rows);

  [[nodiscard]] std::vector<double> energies();

  /// Replaces the chains that are far above the others, or stuck above most, by copies of the others.
  void replace_stragglers();

 private:
  backend::Device* device_;
  model::Preconditioner map_;
  backend::Functor potential_;
  ranks::Spread dealt_;
  backend::OwnedMatrix states_;
  backend::OwnedMatrix energies_;
  backend::Workspace workspace_;
  model::PreconditionedSampler sampler_;
  std::unique_ptr<backend::Evaluator> evaluator_;
  std::vector<double> accepted_;
  Index step_ = 0;
};

}  // namespace mixula::tuning
