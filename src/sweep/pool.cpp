#include "sweep/pool.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace mixula::sweeping {

int threads_for(std::int64_t wanted) { return wanted > 0 ? int(wanted) : omp_get_max_threads(); }

void for_each_index(std::size_t count, int threads, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, index);
      }
    }
  };
  // Inside a parallel region, even of one thread, a job's own regions would not reuse their threads.
  if (threads > 1 && count > 1) {
#pragma omp parallel num_threads(threads)
    work();
  } else {
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace mixula::sweeping
