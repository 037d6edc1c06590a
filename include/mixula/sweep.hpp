#pragma once

#include <mixula/ranks.hpp>
#include <mixula/spec.hpp>
#include <mixula/sweep_result.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mixula {

/// A key, dotted for a parameter, and its values as typed on a command line: {"dim", {"2", "8", "32"}}.
struct Axis {
  std::string key;
  std::vector<std::string> values;
};

/// Asks for K(epsilon, d), the steps that the metric needs to reach each accuracy.
struct Convergence {
  std::string metric = "kl";
  std::vector<double> epsilon{};
};

/// A grid of ensembles. The members are the keys of a sweep's spec file, which docs/sweeps.md describes.
struct Sweep {
  Spec base{};  ///< What the cells share.
  std::vector<Axis> axes{};
  std::int64_t replicates = 1;
  std::string step_rule{};  ///< A formula in d, such as "0.5 * d^-0.5", in place of base.step_size.
  /// In place of base.step_size, tunes each cell's step so that its stationary bias is this share of epsilon.
  std::optional<double> bias_share{};
  /// Runs each cell until it has settled, for at least base.steps and at most this many steps.
  std::optional<std::int64_t> max_steps{};
  std::optional<Convergence> convergence{};
};

/// Reads a TOML spec, if `file` is not empty, and applies the settings over it in order. Throws InputError.
[[nodiscard]] Sweep load_sweep(const std::filesystem::path& file, const std::vector<Setting>& settings = {});

/// Counts are of replicates, over all cells.
struct SweepProgress {
  std::int64_t total = 0;
  std::int64_t kept = 0;  ///< Finished before this call.
  std::int64_t finished = 0;
  double share = 0;  ///< Of this call's expected work.
};

/// One of `count` parts of a sweep, from 0 on, which are of about equal work.
struct Shard {
  int index = 0;
  int count = 1;
};

struct SweepOptions {
  std::filesystem::path out{};  ///< Where results are kept, and found again; empty writes nothing.
  bool force = false;           ///< Discards results in `out` that are not this sweep's.
  bool report = true;           ///< Draws report.html in `out`.
  /// Called before the work and several times a second, from one thread at a time. Returning false ends the sweep, with
  /// its finished cells kept and its files written.
  std::function<bool(const SweepProgress&)> on_progress{};
  /// Runs only this part, and leaves the tables and the page to write_report(). Shards may run in `out` at once.
  std::optional<Shard> shard{};
  /// Every rank makes the same call, and takes cells as it comes free. Any may ask to stop, and if one throws, all do.
  /// Only rank 0 counts progress and gets the results.
  Ranks* ranks = nullptr;
  /// Called on rank 0 before the work, if that includes making a mala reference, or a GPU had to be passed over.
  std::function<void(const std::string&)> on_note{};
};

/// Runs the cells that options.out does not hold yet. A cell's results follow from its own settings alone, and
/// divergence is one of them. Throws InputError, before any work, for a cell whose settings are refused.
[[nodiscard]] SweepResult sweep(const Sweep& grid, const SweepOptions& options = {});

struct CellForecast {
  std::vector<std::string> labels;  ///< One for each swept key.
  std::int64_t dim = 0;
  std::int64_t replicates_left = 0;
  std::int64_t steps = 0;          ///< A guess, for a cell that runs until it has settled.
  double bytes = 0;                ///< An upper bound.
  double seconds = 0;              ///< For the replicates left, with the whole machine.
  std::vector<Estimate> floors{};  ///< Of one replicate. Only `metric` and `floor` are set.
};

struct Forecast {
  std::vector<std::string> keys;
  std::vector<CellForecast> cells{};
  std::string device{};
};

/// What sweep() would take, from timing a few steps of a few cells. Writes nothing.
[[nodiscard]] Forecast forecast(const Sweep& grid, const SweepOptions& options = {});

}  // namespace mixula
