#pragma once

#include <mixula/run.hpp>

#include <string>
#include <vector>

namespace mixula::cli {

/// Measurements as text: a line each when they have a few estimates, and a block each when they have many.
class Table {
 public:
  [[nodiscard]] static std::string title(const Ensemble& ensemble);
  [[nodiscard]] std::string rows(const Measurement& measurement);
  /// Whether the last of those left coordinates out.
  [[nodiscard]] bool hides_some() const { return has_hidden_; }
  /// The final measurement once more with those coordinates, if there were any.
  [[nodiscard]] std::string rest_of(const Measurement& last);
  /// Estimates that belong to no step.
  [[nodiscard]] std::string block(const std::vector<Estimate>& estimates);
  /// As ": a, b, ...", or nothing.
  [[nodiscard]] static std::string names(const std::vector<std::string>& coordinates);
  /// The floors and methods of the last measurement, and what the marks mean.
  [[nodiscard]] std::string legend() const;

 private:
  void keep_shown(const std::vector<Estimate>& estimates, int coordinates);
  [[nodiscard]] std::string lines();
  [[nodiscard]] std::string cell(const Estimate& estimate);

  std::vector<Estimate> last_;
  bool has_header_ = false;
  bool has_hidden_ = false;
  bool has_unresolved_ = false;
  bool has_bound_ = false;
};

}  // namespace mixula::cli
