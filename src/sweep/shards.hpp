#pragma once

#include <optional>
#include <vector>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// For each cell, the numbers of some of its replicates.
using Selection = std::vector<std::vector<std::int64_t>>;

/// The replicates of a shard, or all of them. It follows from a fresh plan alone, so that shards agree whenever they
/// start. Throws InputError for a shard that does not exist.
[[nodiscard]] Selection replicates_of(const Plan& plan, const std::optional<Shard>& shard);

}  // namespace mixula::sweeping
