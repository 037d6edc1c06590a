#include "io/folder_lock.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <optional>

#include "io/disk_cache.hpp"
#include "support/files.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::test {
namespace {

using io::FolderLock;

TEST(FolderLock, PartsExcludeThemselvesAndTheWholeAndLeaveNoFile) {
  const Scratch folder;
  const auto is_refused = [&](std::int64_t part) {
    return FolderLock(folder.path(), part, FolderLock::IfHeld::give_up).is_held_by_another();
  };
  std::optional<FolderLock> held(std::in_place, folder.path(), 3, FolderLock::IfHeld::give_up);
  EXPECT_FALSE(is_refused(4));
  EXPECT_TRUE(is_refused(3));
  EXPECT_TRUE(is_refused(FolderLock::whole));
  held.emplace(folder.path(), FolderLock::whole, FolderLock::IfHeld::give_up);
  EXPECT_TRUE(is_refused(4));
  held.reset();
  EXPECT_TRUE(is_empty(folder.path()));
}

// Each holder removes the file while others wait on it.
TEST(FolderLock, ThoseWhoWaitTakeTurns) {
  const Scratch folder;
  std::atomic<int> inside = 0;
  for_each_index(400, 8, [&](std::size_t /*turn*/) {
    const FolderLock lock(folder.path(), 0, FolderLock::IfHeld::wait);
    EXPECT_EQ(++inside, 1);
    std::this_thread::yield();
    --inside;
  });
}

TEST(FolderLock, ACacheEntryThatManyWantIsMadeOnce) {
  const Scratch folder;
  const Variable cache("MIXULA_CACHE_DIR", folder.path() / "new");
  std::atomic<int> made = 0;
  const auto make = [&] {
    ++made;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return std::string("payload");
  };
  for_each_index(16, 16, [&](std::size_t /*thread*/) { EXPECT_EQ(io::cached("key", make), "payload"); });
  EXPECT_EQ(made, 1);
}

}  // namespace
}  // namespace mixula::test
