#pragma once

#include <mixula/ensemble.hpp>
#include <mixula/report.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mixula {

struct Measurement {
  std::int64_t step = 0;
  double time = 0;
  std::int64_t diverged = 0;
  std::vector<Estimate> estimates;
};

/// Chains by their numbers, which start at the spec's first_chain. Both ends are included.
struct ChainRange {
  std::int64_t first = 0;
  std::int64_t last = first;
};

struct RunOptions {
  std::filesystem::path out{};  ///< The folder for the results; empty writes nothing.
  bool force = false;           ///< Replaces results that `out` already holds.
  bool report = true;           ///< Draws report.html and figures/ in `out`.
  /// Goes on from the checkpoint in `out`, or starts from the beginning if there is none yet. The measurements made
  /// before it are handed over again.
  bool resume = false;
  bool checkpoint = true;  ///< Writes checkpoints in `out`: now and then, when stopped, and at the end of a long run.
  /// Seconds between them. By default 60, or longer if they would take more than 2.5% of the time. With this or
  /// `resume`, even a short run ends with one.
  std::optional<double> checkpoint_every{};
  std::vector<ChainRange> trajectory{};  ///< The chains to follow in trajectory.npy, in this order.
  std::int64_t trajectory_every = 1;     ///< Steps between its frames.
  std::function<void(const Ensemble&)> on_start{};
  /// Called several times a second with the step reached. Returning false ends the run there, with its files written.
  std::function<bool(std::int64_t step)> on_progress{};
  /// Takes each measurement as it is made, in place of RunResult::measurements.
  std::function<void(const Measurement&)> on_measurement{};
  /// Every rank makes the same call, and advances a range of the chains. Any may ask to stop, and if one throws, all
  /// do. Only rank 0 writes files, and is handed the measurements from before a checkpoint.
  Ranks* ranks = nullptr;
};

struct RunResult {
  Spec spec;  ///< Resolved.
  std::string device;
  std::vector<Measurement> measurements{};
  Divergence divergence{};
  std::int64_t steps_taken = 0;
  bool interrupted = false;
  double seconds_advancing = 0;
  double seconds_measuring = 0;
  std::filesystem::path checkpoint{};  ///< The file, if it holds the step at which the run ended.
  Report report{};                     ///< A failure to draw is told here, and never thrown.
};

/// Advances one ensemble through the spec's steps and measurements. Divergence is a result, not an exception.
[[nodiscard]] RunResult run(const Spec& spec, const RunOptions& options = {});

}  // namespace mixula
