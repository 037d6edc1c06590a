#pragma once

#include "tuning/pilot.hpp"

namespace mixula::tuning {

/// The fewest chains from which a preconditioner can be learnt.
[[nodiscard]] Index chains_to_learn_from(Index dim, bool dense);

/// Brings the pilot's chains to the target while learning their preconditioner, and then takes `settling_steps` more.
/// Returns whether they were seen to arrive.
[[nodiscard]] bool warm_up(Pilot& pilot, Index settling_steps);

}  // namespace mixula::tuning
