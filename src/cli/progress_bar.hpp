#pragma once

#include <chrono>
#include <string_view>

namespace mixula::cli {

/// One line on stderr, and only when that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// The time left is judged from the time since this was last called.
  void restart() { start_ = std::chrono::steady_clock::now(); }
  [[nodiscard]] double seconds() const;
  void show(double share, std::string_view detail);
  void clear();

 private:
  bool on_terminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace mixula::cli
