// Checks of a potential that a user wrote. Each throws InputError.
#pragma once

#include "tuning/probe.hpp"

namespace mixula::tuning {

void require_finite_at_start(Probe& probe, const Dense& start);

/// Compares the gradient with differences of the energy, around the start.
void require_matching_gradient(Probe& probe, const Dense& start);

}  // namespace mixula::tuning
