// The step at which a cell's stationary bias meets its goal.
#pragma once

#include <optional>

#include "sweep/cell_run.hpp"

namespace mixula::sweeping {

/// From the exact law; nothing where there is none.
[[nodiscard]] std::optional<double> exact_step_for(const PlannedCell& planned);

/// From the plateaus of a few runs like `pilot`; nothing if they were told to stop.
[[nodiscard]] std::optional<double> piloted_step_for(const BiasGoal& goal, CellRun pilot);

}  // namespace mixula::sweeping
