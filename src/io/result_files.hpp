#pragma once

#include <mixula/run.hpp>

#include <filesystem>
#include <optional>

#include "io/staged_file.hpp"

namespace mixula::io {

/// A run's folder. Results that it already holds stay whole until the new ones are.
class ResultFiles {
 public:
  /// Throws InputError if writing to options.out would lose something. Touches nothing.
  static void check(const Spec& spec, const RunOptions& options);

  /// Throws InputError if the folder cannot be written to.
  explicit ResultFiles(std::filesystem::path folder);

  void add(const Measurement& measurement);
  void finish(const RunResult& result, const Ensemble& ensemble);

 private:
  std::filesystem::path folder_;
  std::optional<StagedFile> metrics_;
};

}  // namespace mixula::io
