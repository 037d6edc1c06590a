#pragma once

#include "model/preconditioner.hpp"
#include "tuning/probe.hpp"

namespace mixula::tuning {

/// Where the chains start and where they will be, as a few points each.
struct Survey {
  Dense start;
  Dense typical;
  model::Preconditioner map;  ///< The run's; the identity if it has none.
};

/// The problem as a survey sees it, so that what is chosen for a run does not depend on the run's seed.
[[nodiscard]] inline model::Problem with_survey_seed(model::Problem problem) {
  problem.spec.seed = survey_seed;
  return problem;
}

}  // namespace mixula::tuning
