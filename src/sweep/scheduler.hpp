#pragma once

#include <mixula/sweep.hpp>

#include "sweep/shards.hpp"

namespace mixula::sweeping {

/// Takes a replicate as it finishes. Calls come on rank 0, from one thread at a time.
using Keep = std::function<void(const Cell& cell, std::int64_t number, const Replicate& replicate)>;

/// Tunes and runs the wanted replicates that rank 0's plan lacks, and adds them to it. Returns false if it was told to
/// stop first.
bool run_missing(Plan& plan, const Selection& wanted, const SweepOptions& options, const Keep& keep);

}  // namespace mixula::sweeping
