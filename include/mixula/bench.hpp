#pragma once

#include <mixula/report.hpp>
#include <mixula/spec.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace mixula {

/// The timing of one size of ensemble. Rates are coordinate updates a second of wall time.
struct BenchRow {
  std::string against;  ///< "dim" or "chains": which of the two this row varies.
  std::int64_t dim = 0;
  std::int64_t chains = 0;
  std::string skipped{};  ///< Why it was not timed. The rest is set only if this is empty.
  std::string precision{};
  std::int64_t steps = 0;  ///< In each timed leg.
  double rate = 0;         ///< The median of the legs.
  double slowest = 0;
  double fastest = 0;
  double bytes = 0;  ///< Ensemble::stepping_bytes()
};

struct BenchResult {
  std::string potential;
  std::string scheme;
  std::string device;
  std::string version;
  std::vector<BenchRow> rows{};
  Report report{};
};

struct BenchOptions {
  std::filesystem::path out{};  ///< The folder for bench.csv and the report; empty writes nothing.
  bool force = false;           ///< Replaces a benchmark that `out` already holds.
  double seconds = 0.4;         ///< Roughly how long each row is timed for.
  /// Empty takes 1 to 10^6, or the one dim that the potential implies.
  std::vector<std::int64_t> dims{};
  /// Empty takes powers of 4, up to 2^18 on a CPU and 2^22 on a GPU.
  std::vector<std::int64_t> chains{};
  /// Called before the first row and after each, with all so far.
  std::function<void(const BenchResult&)> on_progress{};
};

/// What bench() times unless `settings` say otherwise: ULA on power-mix, with `dim` and `chains` left at 0.
[[nodiscard]] Spec bench_spec(const std::vector<Setting>& settings = {});

/// Times the spec's stepping against dim, with its `chains`, and against chains, with its `dim`. A `chains` of 0 fits
/// their number to each dim, and a `dim` of 0 is the potential's own, or 100. A size that cannot be run is skipped, and
/// a spec that cannot be run at all throws InputError.
[[nodiscard]] BenchResult bench(const Spec& spec, const BenchOptions& options = {});

}  // namespace mixula
