#pragma once

#include <mixula/sweep.hpp>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// Takes a replicate as it finishes. Calls come from one thread at a time.
using Keep = std::function<void(const Cell& cell, std::int64_t number, const Replicate& replicate)>;

/// Tunes and runs what the plan's cells lack, and adds it to them. Returns false if it was told to stop first.
bool run_missing(Plan& plan, const SweepOptions& options, const Keep& keep);

}  // namespace mixula::sweeping
