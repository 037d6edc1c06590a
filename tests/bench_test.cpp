#include <gmock/gmock.h>

#include <chrono>

#include "support/backends.hpp"
#include "support/pages.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr double brief = 0.002;

class Timing : public OnEachPlatform {};

TEST_P(Timing, TimesEachSizeAndSkipsWhatDoesNotFit) {
  const Spec spec = here(bench_spec({{"chains", "64"}, {"dim", "3"}}));
  const auto start = std::chrono::steady_clock::now();
  const BenchResult result = bench(spec, {.seconds = brief, .dims = {2}, .chains = {std::int64_t{1} << 39U, 32}});
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ASSERT_EQ(result.rows.size(), 3);
  EXPECT_THAT(result.rows[1].skipped, HasSubstr("GB free"));
  for (const auto& [row, coordinates] : {std::pair{result.rows[0], 128}, std::pair{result.rows[2], 96}}) {
    ASSERT_EQ(row.skipped, "");
    EXPECT_EQ(row.dim * row.chains, coordinates);
    EXPECT_EQ(row.precision, name_of(spec.precision));
    EXPECT_THAT(row.rate, AllOf(testing::Ge(row.slowest), testing::Le(row.fastest)));
    EXPECT_LT(double(row.steps) * coordinates / row.slowest, elapsed);
    EXPECT_GE(row.bytes, coordinates * (spec.precision == Precision::float32 ? 4 : 8));
  }
}

MIXULA_ON_EACH_PLATFORM(Timing);

Spec on_cpu(std::vector<Setting> settings) {
  settings.insert(settings.begin(), {{"backend", "cpu"}, {"threads", "1"}, {"chains", "16"}});
  return bench_spec(settings);
}

TEST(BenchRows, ARateIsNeverThatOfDivergedChains) {
  const BenchResult result = bench(on_cpu({{"potential", "double-well"}, {"step_size", "50"}}),
                                   {.seconds = brief, .dims = {10}, .chains = {4}});
  for (const BenchRow& row : result.rows) EXPECT_THAT(row.skipped, HasSubstr("diverged"));
}

TEST(BenchRows, APotentialThatImpliesItsDimIsTimedThere) {
  const BenchResult result =
      bench(on_cpu({{"potential", "gaussian"}, {"potential.mean", "[1, 2, 3]"}}), {.seconds = brief, .chains = {4}});
  ASSERT_EQ(result.rows.size(), 2);
  for (const BenchRow& row : result.rows) EXPECT_EQ(std::pair(row.dim, row.skipped), std::pair(3L, std::string()));
}

TEST(BenchRows, MemoryIsWhatARunTakes) {
  const std::string flags =
      "run --potential gaussian --scheme baoab --dim 100 --steps 1 --step-size 0.001 --metrics [] --backend cpu "
      "--threads 1 --precision float32 --chains ";
  // Both are larger than this process, whose memory a child starts with.
  const double taken = Program(flags + "200000").wait().peak_bytes - Program(flags + "100000").wait().peak_bytes;
  const BenchResult result = bench(on_cpu({{"potential", "gaussian"}, {"scheme", "baoab"}, {"precision", "float32"}}),
                                   {.seconds = brief, .dims = {1}, .chains = {100'000}});
  // Each of the two arrays is rounded up to a huge page.
  EXPECT_NEAR(result.rows.back().bytes, taken, 6e6);
}

TEST(BenchFiles, AreRedrawnAndNeverReplaceOtherResults) {
  const FakeGnuplot absent;
  const Scratch scratch;
  BenchOptions options{.out = scratch.path(), .seconds = brief, .dims = {1, 10}, .chains = {std::int64_t{1} << 39U}};
  const BenchResult result = bench(on_cpu({}), options);
  EXPECT_EQ(read_csv(scratch.path() / "figures/throughput-dim.csv").back().number("y"), result.rows[1].rate);
  const std::string page = read_file(result.report.page);
  EXPECT_THAT(page, AllOf(HasSubstr("Skipped d = 100"), HasSubstr(result.device)));
  std::filesystem::remove(result.report.page);
  EXPECT_EQ(read_file(write_report(scratch.path()).page), page);

  EXPECT_THAT(refusal_of([&] { return bench(on_cpu({}), options); }), HasSubstr("--force"));
  options.force = true;
  scratch.write("run.json", "{}");
  EXPECT_THAT(refusal_of([&] { return bench(on_cpu({}), options); }), HasSubstr("holds a run"));
}

TEST(BenchCommand, PrintsBothTablesOrRefusesAtOnce) {
  const Outcome outcome =
      Program("bench --backend cpu --threads 1 --potential gaussian --dim 2 --chains 1 --seconds 0.001").wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("G updates/s"), HasSubstr(" 1000000 "), HasSubstr(" 262144 ")));
  for (const auto& [flags, message] :
       {std::pair{"--potential gausian", "gaussian"}, std::pair{"--thread 1", "--threads"},
        std::pair{"--seconds 0", "seconds = 0"}, std::pair{"--steps 5", "unknown flag"}}) {
    const Outcome refused = Program(std::string("bench ") + flags).wait();
    EXPECT_EQ(std::pair(refused.status, refused.out), std::pair(2, std::string())) << flags;
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace mixula::test
