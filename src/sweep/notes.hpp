#pragma once

#include "sweep/shards.hpp"

namespace mixula::sweeping {

/// Gives options.on_note the notes of the first cell that has any and is still to run, and counts the others.
void announce(const Plan& plan, const Selection& wanted, const SweepOptions& options);

}  // namespace mixula::sweeping
