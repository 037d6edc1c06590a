#pragma once

#include <mixula/sweep_result.hpp>

#include <filesystem>
#include <functional>
#include <optional>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

struct CellRun {
  Spec spec;
  std::optional<std::int64_t> settles_after{};  ///< As a PlannedCell's.
  std::filesystem::path samples{};              ///< Where to save the final states, if anywhere.
  std::function<bool(std::int64_t step)> goes_on{};
  BiasCheck bias_check = BiasCheck::from_reference;
  double step_error = 0;
  std::optional<BiasGoal> tuned_to{};  ///< Not for a pilot, whose bias is yet to be found.
};

/// The run of one of a cell's replicates.
[[nodiscard]] CellRun run_for(const PlannedCell& planned, std::int64_t replicate, int threads);

/// Runs to the spec's last step, or until settled or diverged. Nothing if it was told to stop.
[[nodiscard]] std::optional<Replicate> run_replicate(const CellRun& run);

}  // namespace mixula::sweeping
