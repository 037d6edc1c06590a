#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "input/activity.hpp"

namespace mixula::cli {

/// Says on stderr what the calling thread is doing, once that has shown nothing for two seconds, and then at doubling
/// intervals.
class WaitingNotice {
 public:
  WaitingNotice();

  /// The command shows its own progress from here, until another activity is announced.
  void pause();

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopping_;
  std::string activity_ = "reading and checking the inputs";  ///< Empty while paused.
  Clock::time_point since_ = Clock::now();
  std::chrono::seconds due_{2};
  ActivityListener listener_;
  std::jthread watcher_;
};

}  // namespace mixula::cli
