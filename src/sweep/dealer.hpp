#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "ranks/group.hpp"
#include "sweep/scheduler.hpp"

namespace mixula::sweeping {

/// What the threads of all ranks share: whose turn it is, how far they are, what has finished, and whether to stop.
/// Rank 0 holds it, and the others ask.
class Dealer {
 public:
  Dealer(Plan& plan, const SweepOptions& options, Keep keep);

  [[nodiscard]] const ranks::Group& group() const { return group_; }

  /// Tells on_progress of the work to come.
  void open(std::int64_t total, std::int64_t kept);
  void expect(double updates) { expected_ = updates; }
  /// On all ranks alike.
  [[nodiscard]] bool is_done() const;

  /// Every rank makes the same calls of for_each() in `work`, and the members below are called only from there.
  void during(const std::function<void()>& work);

  /// Starts job(0), job(1), ... in order, each on whichever of the lanes of any rank comes free.
  void for_each(std::size_t count, int lanes, const std::function<void(std::size_t)>& job);
  /// Counts work as done. Returns whether to go on.
  bool report(double updates);
  void finish(PlannedCell& planned, std::int64_t number, Replicate replicate);

 private:
  enum class Request : char { turn = 't', progress = 'p', result = 'r', stop = 's' };

  void stop();
  [[nodiscard]] std::optional<std::size_t> take_turn(std::int64_t queue);

  // These need the mutex held.
  [[nodiscard]] bool is_due() const;
  void tell_progress();
  void keep(PlannedCell& planned, std::int64_t number, Replicate replicate);
  std::string ask(Request request, std::string_view detail);
  [[nodiscard]] std::string answer(Request request, const std::string& detail);

  Plan* plan_;
  const SweepOptions* options_;
  Keep keep_;
  ranks::Group group_;
  ranks::Group::Ask ask_;  ///< Set while another rank works.
  std::int64_t queues_ = 0;
  double expected_ = 0;

  std::mutex mutex_;
  std::map<std::int64_t, std::size_t> turns_;
  SweepProgress progress_;
  double untold_updates_ = 0;
  std::chrono::steady_clock::time_point last_told_;
  bool is_stopping_ = false;
};

}  // namespace mixula::sweeping
