#include "threads/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <system_error>

namespace mixula {
namespace {

thread_local int core_sharers = 1;

}  // namespace

int core_count() {
  cpu_set_t allowed{};
  // It fails only on a machine with more cores than the set holds.
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

int threads_for(std::int64_t wanted) {
  if (wanted > 0) return int(wanted);
  const char* limit = std::getenv("OMP_NUM_THREADS");
  const long given = limit == nullptr ? 0 : std::strtol(limit, nullptr, 10);
  return given > 0 ? int(std::min<long>(given, CPU_SETSIZE)) : std::max(1, core_count() / core_sharers);
}

void share_cores_among(int processes) { core_sharers = processes; }

struct ThreadPool::Loop {
  const Job& job;
  std::int64_t count;
  std::int64_t grain;
  std::atomic<std::int64_t> next = 0;
  std::mutex mutex{};
  std::int64_t first_failed = count;
  std::exception_ptr failure{};

  void work(int thread) {
    for (std::int64_t first = 0; (first = next.fetch_add(grain)) < count;) {
      try {
        for (std::int64_t index = first; index < std::min(count, first + grain); ++index) job(index, thread);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (first < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, first);
      }
    }
  }
};

void ThreadPool::for_each(std::int64_t count, const Job& job, std::int64_t grain) {
  Loop loop{job, count, grain};
  try {
    for (int thread = int(helpers_.size()) + 1; thread < threads_ && thread * grain < count; ++thread) {
      helpers_.emplace_back([this, thread](const std::stop_token& stop) { serve(stop, thread); });
    }
  } catch (const std::system_error&) {
    // Under a limit on processes, the threads that did start take all of the jobs.
  }
  std::unique_lock lock(mutex_);
  loop_ = &loop;
  lock.unlock();
  posted_.notify_all();
  loop.work(0);
  lock.lock();
  loop_ = nullptr;
  left_.wait(lock, [&] { return working_ == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::serve(const std::stop_token& stop, int thread) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return loop_ != nullptr; })) {
    Loop& loop = *loop_;
    ++working_;
    lock.unlock();
    loop.work(thread);
    lock.lock();
    loop_ = nullptr;
    if (--working_ == 0) left_.notify_one();
  }
}

}  // namespace mixula
