// A sweep in shards, and among ranks that are threads.
#include <gmock/gmock.h>

#include <mixula/report.hpp>

#include <atomic>
#include <random>

#include "support/backends.hpp"
#include "support/sweeps.hpp"
#include "support/thread_ranks.hpp"
#include "sweep/journal.hpp"
#include "sweep/record.hpp"
#include "sweep/shards.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

Sweep small_grid(const std::string& more = "") {
  return sweep_from(
      "potential = 'gaussian'\nchains = 64\nsteps = 40\nstep_size = 0.1\nmeasure_at = 3\nthreads = 1\n"
      "metrics = ['r2']\nreplicates = 3\n" +
      more + "\n[sweep]\ndim = [1, 2, 5]");
}

std::string metrics_alone(const Sweep& grid) {
  const Scratch out;
  static_cast<void>(sweep(grid, {.out = out.path(), .report = false}));
  return read_file(out.path() / "metrics.csv");
}

TEST(Shards, TakeEachReplicateOnceAndAboutEqualWork) {
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    sweeping::Plan plan;
    plan.cells.resize(1 + random() % 12);
    double largest = 0;
    for (sweeping::PlannedCell& planned : plan.cells) {
      planned.spec = {.dim = 1 << random() % 10, .steps = 1000};
      planned.replicates = 1 + std::int64_t(random() % 4);
      largest = std::max(largest, planned.expected_updates());
    }
    std::vector<double> loads(1 + random() % 9);
    sweeping::Selection taken(plan.cells.size());
    for (int index = 0; index < std::ssize(loads); ++index) {
      const sweeping::Selection own = sweeping::replicates_of(plan, Shard{index, int(loads.size())});
      for (std::size_t cell = 0; cell < own.size(); ++cell) {
        taken[cell].insert(taken[cell].end(), own[cell].begin(), own[cell].end());
        loads[index] += double(own[cell].size()) * plan.cells[cell].expected_updates();
      }
    }
    for (std::vector<std::int64_t>& numbers : taken) std::ranges::sort(numbers);
    EXPECT_EQ(taken, sweeping::replicates_of(plan, std::nullopt));
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), largest);
  }
}

TEST(Shards, RunAtOnceAndAreMergedByTheReportOrTheSweep) {
  const Scratch out;
  const Sweep grid = small_grid();
  const auto run_shard = [&](int index) { return sweep(grid, {.out = out.path(), .shard = Shard{index, 3}}); };
  SweepOptions options{.out = out.path(), .shard = Shard{0, 3}};
  std::vector<std::string> refusals;
  options.on_progress = [&](const SweepProgress&) {
    if (!refusals.empty()) return true;
    refusals = {refusal_of([&] { run_shard(1); }), refusal_of([&] { run_shard(0); }),
                refusal_of([&] { return sweep(grid, {.out = out.path()}); })};
    return true;
  };
  EXPECT_FALSE(sweep(grid, options).interrupted);
  EXPECT_THAT(refusals, testing::ElementsAre("(accepted)", HasSubstr("same shard"), HasSubstr("another")));
  EXPECT_TRUE(sweeping::read_sweep(out.path()).interrupted);
  run_shard(2);
  EXPECT_FALSE(sweeping::read_sweep(out.path()).interrupted);

  const std::string expected = metrics_alone(grid);
  static_cast<void>(write_report(out.path()));
  EXPECT_EQ(read_file(out.path() / "metrics.csv"), expected);
  fs::remove(out.path() / "metrics.csv");
  static_cast<void>(sweep(grid, {.out = out.path(), .report = false}));
  EXPECT_EQ(read_file(out.path() / "metrics.csv"), expected);
  EXPECT_EQ(fs::file_size(out.path() / sweeping::journal_name), 0U);

  static_cast<void>(sweep(small_grid("seed = 1"), {.out = out.path(), .force = true, .report = false}));
  EXPECT_EQ(sweeping::read_journal(out.path()).size(), 9U);
}

TEST(Shards, RefuseWhatCannotWork) {
  const Scratch out;
  const auto refusal = [](const SweepOptions& options) {
    return refusal_of([&] { return sweep(small_grid(), options); });
  };
  EXPECT_THAT(refusal({.out = out.path(), .shard = Shard{3, 3}}), HasSubstr("from 0 to N - 1"));
  EXPECT_THAT(refusal({.shard = Shard{0, 3}}), HasSubstr("--out"));
  EXPECT_THAT(refusal({.out = out.path(), .force = true, .shard = Shard{0, 3}}), HasSubstr("cannot discard"));
}

TEST(SweepOnRanks, GivesTheTablesOfOneAndGoesOnFromWhatIsKept) {
  // One scheme has an exact law to tune its step on, and the other takes pilot runs.
  const std::string tuned = R"(
    dim = 2
    chains = 512
    threads = 1
    max_steps = 300
    bias_share = 0.5
    metrics = ["w2"]
    [sweep]
    scheme = ["ula", "baoab"]
    potential = ["gaussian"]
    [convergence]
    metric = "w2"
    epsilon = [0.6])";
  const std::string expected = metrics_alone(sweep_from("replicates = 2" + tuned));
  for (const int count : {2, 3}) {
    const Scratch out;
    Sweep grid = sweep_from(tuned);
    for (const int replicates : {1, 2}) {
      grid.replicates = replicates;
      EXPECT_THAT(
          on_ranks(count,
                   [&](Ranks& ranks) {
                     EXPECT_FALSE(sweep(grid, {.out = out.path(), .report = false, .ranks = &ranks}).interrupted);
                   }),
          Each(""));
    }
    EXPECT_EQ(read_file(out.path() / "metrics.csv"), expected);
    EXPECT_EQ(std::ranges::count(read_file(out.path() / sweeping::journal_name), '\n'), 4);
  }
}

TEST(SweepOnRanks, AnyRankStopsAllAndFinishedCellsAreKept) {
  Sweep grid = small_grid();
  grid.replicates = 3000;
  for (const bool fails : {false, true}) {
    const Scratch out;
    std::atomic<bool> has_result = false;
    const std::vector<std::string> errors = on_ranks(3, [&](Ranks& ranks) {
      SweepOptions options{.out = out.path(), .report = false, .ranks = &ranks};
      options.on_progress = [&](const SweepProgress& progress) {
        if (progress.finished > 0) has_result = true;
        if (ranks.rank() != 2 || !has_result) return true;
        if (fails) throw std::runtime_error("the card is gone");
        return false;
      };
      EXPECT_TRUE(sweep(grid, options).interrupted);
    });
    EXPECT_THAT(errors, Each(fails ? "failed: rank 2: the card is gone" : ""));
    EXPECT_THAT(sweeping::read_journal(out.path()).size(), AllOf(testing::Gt(0U), testing::Lt(9000U)));
  }
}

TEST(SweepOnRanks, RefusesDifferentSweeps) {
  EXPECT_THAT(
      on_ranks(2,
               [](Ranks& ranks) {
                 static_cast<void>(sweep(small_grid("seed = " + std::to_string(ranks.rank())), {.ranks = &ranks}));
               }),
      Each(HasSubstr("refused: the ranks differ in their sweeps")));
}

}  // namespace
}  // namespace mixula::test
