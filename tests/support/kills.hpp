#pragma once

#include <gtest/gtest.h>

#include <csignal>
#include <random>
#include <thread>

#include "study/stopwatch.hpp"
#include "support/program.hpp"
#include "support/random.hpp"

namespace mixula::test {

/// Runs `command`, which ends in --out, once alone. Then kills it at 50 or more random moments and starts it again;
/// whenever it gets through, its `files` must be the same, and it starts afresh. After each kill, `has_kept_work` is
/// given the two folders.
template <class HasKeptWork>
void expect_kills_to_change_nothing(const std::string& command, std::initializer_list<const char*> files,
                                    const HasKeptWork& has_kept_work) {
  const Scratch scratch;
  const std::filesystem::path alone = scratch.path() / "alone";
  const std::filesystem::path killed = scratch.path() / "killed";
  Outcome outcome{};
  const double seconds = study::seconds_for([&] { outcome = Program(command + alone.string()).wait(); });
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  std::mt19937 random(1);
  for (int kills = 0, with_work_kept = 0;;) {
    const bool is_enough = kills >= 50 && with_work_kept >= 25;
    Program program(command + killed.string());
    if (!is_enough) {
      std::this_thread::sleep_for(std::chrono::duration<double>(draw_exponential(random) * seconds / 4));
      program.signal(SIGKILL);
    }
    outcome = program.wait();
    if (outcome.status == -1 && !is_enough) {
      with_work_kept += has_kept_work(killed, alone) ? 1 : 0;
      ASSERT_LT(++kills, 1000) << "it hardly ever keeps any work";
      continue;
    }
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    for (const char* name : files) {
      ASSERT_FALSE(read_file(alone / name).empty()) << name;
      ASSERT_TRUE(read_file(killed / name) == read_file(alone / name)) << name << " after " << kills << " kills";
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(killed)) {
      EXPECT_NE(entry.path().extension(), ".partial") << entry.path();
    }
    if (is_enough) return;
    std::filesystem::remove_all(killed);
  }
}

}  // namespace mixula::test
