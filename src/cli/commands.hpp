#pragma once

#include <mixula/compare.hpp>
#include <mixula/ranks.hpp>
#include <mixula/report.hpp>
#include <mixula/spec.hpp>
#include <mixula/sweep.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mixula::cli {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_diverged = 3 };

struct RunArguments {
  std::filesystem::path spec;
  std::vector<Setting> settings;
  std::filesystem::path out;
  bool force = false;
  bool no_report = false;
  Ranks* ranks = nullptr;  ///< Under a launcher.
};

/// The flags that only `run` has.
struct KeepingArguments {
  bool resume = false;
  bool no_checkpoint = false;
  std::optional<double> checkpoint_every;
  std::optional<std::string> trajectory;
  std::int64_t trajectory_every = 1;
};

[[nodiscard]] ExitStatus run_command(const RunArguments& arguments, const KeepingArguments& keeping);
[[nodiscard]] ExitStatus sweep_command(const RunArguments& arguments, const std::optional<Shard>& shard,
                                       bool is_dry_run);
[[nodiscard]] ExitStatus theory_command(const RunArguments& arguments, const std::vector<Setting>& constants,
                                        bool json);
[[nodiscard]] ExitStatus measure_command(const SampleFile& sample, RunArguments arguments);
[[nodiscard]] ExitStatus list_command();
[[nodiscard]] ExitStatus report_command(const std::filesystem::path& folder);
[[nodiscard]] ExitStatus bench_command(const RunArguments& arguments, double seconds);

/// Says on stderr where the page is, and how to draw what is missing from it.
void tell_of(const Report& report, const std::filesystem::path& folder);

}  // namespace mixula::cli
