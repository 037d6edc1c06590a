// From a sweep's grid to its checked cells.
#pragma once

#include <mixula/sweep.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/workload.hpp"

namespace mixula::sweeping {

struct BiasGoal {
  std::string metric;
  double bias;
};

/// How to learn the level at which a cell's distances should settle.
enum class BiasCheck { none, from_reference, from_target, is_zero };

struct PlannedCell {
  Cell cell;
  /// With dim and the measuring steps filled in. Its `steps` is the budget of a cell that runs until settled.
  Spec spec;
  std::string seed_text;  ///< What its replicates' seeds follow from.
  std::int64_t replicates = 1;
  std::optional<std::int64_t> settles_after{};  ///< The least steps of a cell that runs until settled.
  std::optional<BiasGoal> goal{};               ///< Where the step is still to be tuned.
  std::optional<BiasGoal> tuned_to{};           ///< The same, and it stays.
  bool starts_warm = false;
  double step_error = 0;  ///< As a Replicate's.
  double variance = 1;    ///< Of one of the target's coordinates, where that is known.
  double bytes = 0;
  double result_bytes = 0;
  study::Workload workload{};  ///< Of one replicate.
  BiasCheck bias_check = BiasCheck::from_reference;
  std::vector<std::string> notes{};  ///< Those that its ensembles will have.

  [[nodiscard]] bool lacks_step() const { return goal || spec.auto_step_size; }
  [[nodiscard]] std::int64_t expected_steps() const;
  [[nodiscard]] double width() const { return double(spec.chains) * double(spec.dim); }
  [[nodiscard]] double expected_updates() const;
};

struct Plan {
  std::vector<std::string> keys;
  std::vector<PlannedCell> cells;
  int threads = 1;
};

/// Throws InputError, naming the first cell that is refused.
[[nodiscard]] Plan make_plan(const Sweep& grid);

/// As "dim = 8, scheme = tamed". Leaves out the keys that are `skipped`.
[[nodiscard]] std::string describe(const std::vector<std::string>& keys, const Cell& cell,
                                   const std::vector<std::string>& skipped = {});

/// Adds the cell to the message of an InputError that `work` throws.
void naming_cell(const std::vector<std::string>& keys, const Cell& cell, const std::function<void()>& work);

}  // namespace mixula::sweeping
