#pragma once

#include <mixula/compare.hpp>
#include <mixula/estimate.hpp>
#include <mixula/spec.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace mixula {

struct MeasureOptions {
  std::filesystem::path out{};  ///< Where to write metrics.csv; empty writes nothing.
  bool force = false;           ///< Replaces results that `out` already holds.
  /// Is told what was read, and of work that may take long, before that work starts.
  std::function<void(const std::string&)> on_note{};
};

struct MeasureResult {
  std::vector<Estimate> estimates;
  Spec spec;  ///< Resolved. Its `chains` are the sample's rows.
  std::vector<std::string> coordinate_names{};
  std::string device{};
};

/// Measures every row of `sample` against the spec's potential, as a run measures its chains. The keys of stepping play
/// no part, `dim` follows from the file, and an automatic precision is float64. Throws InputError.
[[nodiscard]] MeasureResult measure(const SampleFile& sample, Spec spec, const MeasureOptions& options = {});

}  // namespace mixula
