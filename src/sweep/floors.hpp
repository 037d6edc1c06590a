#pragma once

#include <vector>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// The floors of one replicate's distances once its chains have arrived. Only `metric` and `floor` are set.
[[nodiscard]] std::vector<Estimate> floors_at_target(const PlannedCell& planned, int threads);

/// A cell's spec for a dry run, with fewer chains if it has very many.
[[nodiscard]] Spec reduced_spec(const PlannedCell& planned, int threads);

}  // namespace mixula::sweeping
