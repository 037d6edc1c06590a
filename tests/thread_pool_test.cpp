#include "threads/thread_pool.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <random>

#include "support/files.hpp"

namespace mixula::test {
namespace {

TEST(ThreadPool, RunsEachJobOnceAndNeverTwoUnderOneNumber) {
  std::mt19937 random(1);
  for (const int threads : {1, 2, 7}) {
    ThreadPool pool(threads);
    for (int loop = 0; loop < 300; ++loop) {
      std::vector<std::atomic<int>> visits(random() % 200);
      std::vector<std::atomic<int>> running(threads);
      const auto job = [&](std::int64_t index, int thread) {
        EXPECT_EQ(++running.at(thread), 1);
        ++visits.at(index);
        --running.at(thread);
      };
      pool.for_each(std::ssize(visits), job, 1 + random() % 9);
      ASSERT_TRUE(std::ranges::all_of(visits, [](int count) { return count == 1; }));
    }
  }
}

TEST(ThreadPool, ItsThreadsWorkAtOnceAndTheEarliestFailureIsPassedOn) {
  ThreadPool pool(4);
  std::latch all_begun(4);
  const auto job = [&](std::int64_t index, int /*thread*/) {
    all_begun.arrive_and_wait();
    if (index > 0) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { pool.for_each(4, job); }, testing::ThrowsMessage<std::runtime_error>("1"));
}

TEST(ThreadPool, ABatchSystemsLimitIsTheDefault) {
  const Variable limit("OMP_NUM_THREADS", "3,1");
  EXPECT_EQ(threads_for(0), 3);
  EXPECT_EQ(threads_for(5), 5);
}

}  // namespace
}  // namespace mixula::test
