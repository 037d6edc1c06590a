#pragma once

#include <mixula/run.hpp>

#include <algorithm>

namespace mixula::study {

/// When a run writes checkpoints. Times are in seconds since it started.
class CheckpointTimer {
 public:
  CheckpointTimer(const RunOptions& options, double state_bytes)
      : period_(options.checkpoint_every.value_or(60)),
        period_is_fixed_(options.checkpoint_every.has_value()),
        is_expected_(options.resume || period_is_fixed_),
        cost_(state_bytes / assumed_bytes_per_second) {}

  [[nodiscard]] bool is_due(double now) const {
    return now - last_ >= (period_is_fixed_ ? period_ : affordable(period_));
  }

  /// A short run is cheaper to repeat than to keep.
  [[nodiscard]] bool is_due_at_end(double now) const { return is_expected_ || now >= affordable(10); }

  void note_written(double began, double ended) {
    cost_ = ended - began;
    last_ = ended;
    is_expected_ = true;
  }

 private:
  static constexpr double assumed_bytes_per_second = 2e8;
  static constexpr double share_of_time = 0.025;

  [[nodiscard]] double affordable(double least) const { return std::max(least, cost_ / share_of_time); }

  double period_;
  bool period_is_fixed_;
  bool is_expected_;
  double cost_;
  double last_ = 0;
};

}  // namespace mixula::study
