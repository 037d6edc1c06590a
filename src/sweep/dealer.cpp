#include "sweep/dealer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <sstream>
#include <utility>

#include "sweep/journal.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::sweeping {

Dealer::Dealer(Plan& plan, const SweepOptions& options, Keep keep)
    : plan_(&plan), options_(&options), keep_(std::move(keep)), group_(options.ranks) {}

void Dealer::open(std::int64_t total, std::int64_t kept) {
  progress_ = {total, kept, kept, 0};
  tell_progress();
  is_stopping_ = group_.any(is_stopping_);
}

bool Dealer::is_done() const { return group_.any(group_.is_first() && progress_.finished == progress_.total); }

void Dealer::during(const std::function<void()>& work) {
  const auto desk = [&](const std::string& request) {
    const std::scoped_lock lock(mutex_);
    try {
      return answer(Request(request.front()), request.substr(1));
    } catch (...) {
      is_stopping_ = true;
      throw;
    }
  };
  group_.with_desk(desk, [&](const ranks::Group::Ask& ask) {
    if (!group_.is_first()) ask_ = ask;
    try {
      work();
    } catch (...) {
      stop();
      throw;
    }
  });
  ask_ = nullptr;
  is_stopping_ = group_.any(is_stopping_);
}

void Dealer::for_each(std::size_t count, int lanes, const std::function<void(std::size_t)>& job) {
  const std::int64_t queue = queues_++;
  // A rank with many lanes would otherwise take all of a few jobs.
  const std::size_t fair_share = (count + group_.size() - 1) / group_.size();
  std::atomic<bool> is_empty = false;
  for_each_index(count, int(std::min<std::size_t>(lanes, fair_share)), [&](std::size_t own_turn) {
    try {
      if (is_empty || !report(0)) return;
      const std::size_t turn = group_.is_alone() ? own_turn : take_turn(queue).value_or(count);
      if (turn < count) return job(turn);
      is_empty = true;
    } catch (...) {
      stop();
      throw;
    }
  });
}

std::optional<std::size_t> Dealer::take_turn(std::int64_t queue) {
  const std::scoped_lock lock(mutex_);
  const std::string turn = ask(Request::turn, std::to_string(queue));
  return turn.empty() ? std::nullopt : std::optional(std::stoull(turn));
}

void Dealer::stop() {
  const std::scoped_lock lock(mutex_);
  ask(Request::stop, "");
}

bool Dealer::report(double updates) {
  const std::scoped_lock lock(mutex_);
  untold_updates_ += updates;
  if (!is_due()) return !is_stopping_;
  if (group_.is_first()) {
    tell_progress();
  } else if (!is_stopping_) {
    ask(Request::progress, fmt::format("{}", untold_updates_));
    tell_progress();
    if (is_stopping_) ask(Request::stop, "");
  }
  return !is_stopping_;
}

bool Dealer::is_due() const { return std::chrono::steady_clock::now() - last_told_ > std::chrono::milliseconds(50); }

void Dealer::tell_progress() {
  last_told_ = std::chrono::steady_clock::now();
  if (untold_updates_ > 0)
    progress_.share = std::min(1.0, progress_.share + std::exchange(untold_updates_, 0) / expected_);
  if (options_->on_progress && !is_stopping_) is_stopping_ = !options_->on_progress(progress_);
}

void Dealer::finish(PlannedCell& planned, std::int64_t number, Replicate replicate) {
  if (group_.is_first()) {
    const std::scoped_lock lock(mutex_);
    return keep(planned, number, std::move(replicate));
  }
  const std::string result = fmt::format("{} {}\n{}", &planned - plan_->cells.data(), number,
                                         journal_line(planned.cell.id, number, replicate));
  const std::scoped_lock lock(mutex_);
  ask(Request::result, result);
}

void Dealer::keep(PlannedCell& planned, std::int64_t number, Replicate replicate) {
  keep_(planned.cell, number, planned.cell.replicates[number] = std::move(replicate));
  ++progress_.finished;
}

// An empty reply says to stop.
std::string Dealer::ask(Request request, std::string_view detail) {
  std::string reply = ask_ ? ask_(fmt::format("{}{}", char(request), detail)) : answer(request, std::string(detail));
  if (reply.empty()) is_stopping_ = true;
  return reply;
}

std::string Dealer::answer(Request request, const std::string& detail) {
  std::string reply = "go on";
  std::istringstream words(detail.substr(0, detail.find('\n')));
  if (request == Request::turn) reply = std::to_string(turns_[std::stoll(detail)]++);
  if (request == Request::stop) is_stopping_ = true;
  if (request == Request::progress) {
    double updates = 0;
    words >> updates;
    untold_updates_ += updates;
    // Rank 0 may have no more work of its own, and must still show progress and hear a stop.
    if (is_due()) tell_progress();
  }
  if (request == Request::result) {
    std::size_t cell = 0;
    std::int64_t number = 0;
    words >> cell >> number;
    keep(plan_->cells.at(cell), number, replicate_in(std::string_view(detail).substr(detail.find('\n'))));
  }
  return is_stopping_ ? "" : reply;
}

}  // namespace mixula::sweeping
