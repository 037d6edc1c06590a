#pragma once

#include <mixula/ensemble.hpp>
#include <mixula/report.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace mixula {

struct Measurement {
  std::int64_t step = 0;
  double time = 0;
  std::int64_t diverged = 0;
  std::vector<Estimate> estimates;
};

struct RunOptions {
  std::filesystem::path out{};  ///< The folder for the results; empty writes nothing.
  bool force = false;           ///< Replaces results that `out` already holds.
  bool report = true;           ///< Draws report.html and figures/ in `out`.
  std::function<void(const Ensemble&)> on_start{};
  /// Called several times a second with the step reached. Returning false ends the run there, with its files written.
  std::function<bool(std::int64_t step)> on_progress{};
  /// Takes each measurement as it is made, in place of RunResult::measurements.
  std::function<void(const Measurement&)> on_measurement{};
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
  Report report{};  ///< A failure to draw is told here, and never thrown.
};

/// Advances one ensemble through the spec's steps and measurements. Divergence is a result, not an exception.
[[nodiscard]] RunResult run(const Spec& spec, const RunOptions& options = {});

}  // namespace mixula
