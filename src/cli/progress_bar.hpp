#pragma once

#include <mixula/spec.hpp>

#include <chrono>
#include <cstdint>

namespace mixula::cli {

/// One line on stderr, and only when that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(const Spec& spec);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(std::int64_t step);
  void clear();

 private:
  std::int64_t steps_;
  double updates_per_step_;
  bool on_terminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace mixula::cli
