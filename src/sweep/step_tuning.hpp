// The one step of a cell that is given none: where its stationary bias meets a goal, or the automatic one.
#pragma once

#include <optional>

#include "sweep/cell_run.hpp"

namespace mixula::sweeping {

/// From the exact law; nothing where there is none.
[[nodiscard]] std::optional<double> exact_step_for(const PlannedCell& planned);

struct TunedStep {
  double size = 0;
  double error = 0;  ///< Its relative standard error.
};

/// From the plateaus of runs like `pilot`, each on a seed of its own; nothing if they were told to stop.
[[nodiscard]] std::optional<TunedStep> piloted_step_for(const BiasGoal& goal, CellRun pilot);

/// The automatic step of a cell with a warm start, which its replicates would each choose otherwise.
[[nodiscard]] TunedStep automatic_step_for(Spec spec);

/// The relative standard error of a finished cell's step.
[[nodiscard]] double step_error_of(const Cell& cell);

}  // namespace mixula::sweeping
