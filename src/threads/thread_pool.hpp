#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mixula {

/// The cores that this process may use.
[[nodiscard]] int core_count();

/// A spec's `threads`. Zero takes OMP_NUM_THREADS, by which batch systems limit any program, or else this thread's
/// share of the cores.
[[nodiscard]] int threads_for(std::int64_t wanted);

/// Divides the calling thread's default among this many processes.
void share_cores_among(int processes);

/// Threads that sleep between loops. The caller works too, and waits only for jobs that another thread has begun, so a
/// loop on busy cores is hardly slower than on one. Use it from one thread at a time.
class ThreadPool {
 public:
  /// Is told its index, and which of the pool's threads runs it.
  using Job = std::function<void(std::int64_t index, int thread)>;

  /// The count includes the caller. The others start when a loop first needs them.
  explicit ThreadPool(int threads) : threads_(threads) {}

  [[nodiscard]] int threads() const { return threads_; }

  /// Starts jobs 0 to count - 1 in order, handing out `grain` at a time. Once one throws no more are handed out, and
  /// the exception of the earliest is passed on.
  void for_each(std::int64_t count, const Job& job, std::int64_t grain = 1);

 private:
  struct Loop;

  void serve(const std::stop_token& stop, int thread);

  int threads_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable left_;
  Loop* loop_ = nullptr;  ///< Null once all of its jobs are handed out.
  int working_ = 0;
  std::vector<std::jthread> helpers_;
};

/// One loop, on threads of its own.
inline void for_each_index(std::size_t count, int threads, const std::function<void(std::size_t)>& job) {
  ThreadPool(threads).for_each(std::int64_t(count), [&](std::int64_t index, int /*thread*/) { job(index); });
}

}  // namespace mixula
