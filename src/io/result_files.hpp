#pragma once

#include <mixula/run.hpp>

#include <filesystem>
#include <optional>

#include "io/staged_file.hpp"

namespace mixula::io {

inline constexpr const char* metrics_name = "metrics.csv";
inline constexpr const char* record_name = "run.json";
inline constexpr const char* samples_name = "samples.npy";
inline constexpr const char* marginals_name = "marginals.csv";
inline constexpr const char* checkpoint_name = "checkpoint.bin";
inline constexpr const char* trajectory_name = "trajectory.npy";

/// Where a trajectory grows while the folder still holds earlier results.
inline constexpr const char* new_trajectory_name = "trajectory.new.npy";
/// Says whose trajectory it is, until the run's record does.
inline constexpr const char* unfinished_name = ".mixula.run";

// A sweep's.
inline constexpr const char* journal_name = "cells.jsonl";
inline constexpr const char* cells_name = "cells.csv";
inline constexpr const char* steps_name = "steps.csv";
inline constexpr const char* fits_name = "fits.csv";
inline constexpr const char* slopes_name = "slopes.csv";

inline constexpr const char* metrics_header = "step,time,metric,value,stderr,floor,kind,method,diverged";

/// The fields under metrics_header, with no line end.
[[nodiscard]] std::string metrics_row(const Measurement& measurement, const Estimate& estimate);

/// Makes the folder, and calls `open` to start a file in it. Throws InputError if it cannot be written to.
void start_in(const std::filesystem::path& out, const std::function<void()>& open);

/// A run's folder. Results that it already holds stay whole until the new ones are.
class ResultFiles {
 public:
  /// Throws InputError if the folder cannot be written to.
  explicit ResultFiles(std::filesystem::path folder);

  void add(const Measurement& measurement);
  /// Where metrics.csv is growing.
  [[nodiscard]] const std::filesystem::path& rows_so_far() const { return metrics_->staged_path(); }
  /// Takes what that file held in an earlier run, before any add(), and visits its measurements.
  void restore(std::string_view rows, const std::function<void(Measurement)>& visit);
  /// `trajectory` is its choice of chains and thinning. An earlier run's samples are removed.
  void finish(const RunResult& result, const Ensemble& ensemble, std::string_view trajectory);
  /// After finish(), so that a failure here loses nothing else.
  void replace_marginals(const Ensemble& ensemble);
  /// For a comparison, which has no other file.
  void finish_metrics_alone() { metrics_->commit(); }

 private:
  std::filesystem::path folder_;
  std::optional<StagedFile> metrics_;
};

/// None if the folder has no such file. Throws InputError if it is damaged.
[[nodiscard]] std::vector<Marginal> read_marginals(const std::filesystem::path& folder);

/// The estimates of the wanted metrics. Throws InputError if the file is missing or damaged.
[[nodiscard]] std::vector<Measurement> read_measurements(const std::filesystem::path& folder,
                                                         const std::function<bool(std::string_view)>& is_wanted);

/// In order. Throws likewise.
[[nodiscard]] std::vector<std::int64_t> read_measured_steps(const std::filesystem::path& folder);

}  // namespace mixula::io
