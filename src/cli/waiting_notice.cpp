#include "cli/waiting_notice.hpp"

#include <cstdio>

namespace mixula::cli {

WaitingNotice::WaitingNotice()
    : listener_([this](std::string_view activity) {
        const std::scoped_lock lock(mutex_);
        if (activity_.empty()) {
          since_ = Clock::now();
          due_ = std::chrono::seconds(2);
        }
        activity_ = activity;
      }),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void WaitingNotice::pause() {
  const std::scoped_lock lock(mutex_);
  activity_.clear();
}

void WaitingNotice::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
    if (activity_.empty() || Clock::now() - since_ < due_) continue;
    static_cast<void>(std::fprintf(stderr, "mixula: %s (%d s so far)\n", activity_.c_str(), int(due_.count())));
    due_ *= 2;
  }
}

}  // namespace mixula::cli
