// A reference sample from mala, for a target without exact draws.
#pragma once

#include <string>
#include <vector>

#include "model/problem.hpp"

namespace mixula {

struct ReferencePlan {
  Index chains;
  Index most_steps;  ///< Zero if no run is to be made.
};

/// Unless the spec sets the steps, they are those that take about as long as a few times the run itself, or else a
/// quarter of a minute on one core.
[[nodiscard]] ReferencePlan plan_reference_run(const model::Problem& problem);

struct ReferenceRun {
  std::string account;           ///< What the states are, or why there are none.
  std::vector<double> states{};  ///< A row for each chain of the plan.
};

/// Takes the result from the disk cache if it is there. It does not depend on the spec's seed.
[[nodiscard]] ReferenceRun run_reference(backend::Device& device, const model::Problem& given);

}  // namespace mixula
