// Error bars and floors against 200 seeds. The estimators' arithmetic is shared by the back ends, so the CPU runs it.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/floors.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::test {
namespace {

constexpr int seeds = 200;

struct Tally {
  std::vector<double> values;
  double squared_errors = 0;
  double floors = 0;
  int above_floor = 0;
};

std::map<std::string, Tally> over_seeds(Spec spec) {
  std::vector<std::vector<Estimate>> runs(seeds);
  spec.backend = Backend::cpu;
  spec.threads = 1;
  for_each_index(seeds, threads_for(0), [&](std::size_t seed) {
    Spec own = spec;
    own.seed = seed;
    Ensemble ensemble(own);
    ensemble.advance(own.steps);
    runs[seed] = ensemble.measure(own.metrics);
  });
  std::map<std::string, Tally> tallies;
  for (const std::vector<Estimate>& run : runs) {
    for (const Estimate& estimate : run) {
      const Figures found(estimate);
      Tally& tally = tallies[estimate.metric];
      tally.values.push_back(found.value);
      tally.squared_errors += found.error * found.error;
      tally.floors += estimate.floor.value_or(0);
      tally.above_floor += found.value <= found.floor ? 0 : 1;
    }
  }
  return tallies;
}

/// Returns how many of the estimates were far enough above their floors to be judged.
int expect_honest_errors(const Spec& spec) {
  int judged = 0;
  for (const auto& [metric, tally] : over_seeds(spec)) {
    const double mean = std::reduce(tally.values.begin(), tally.values.end()) / seeds;
    double variance = 0;
    for (const double value : tally.values) variance += (value - mean) * (value - mean) / (seeds - 1);
    if (std::abs(mean) < 5 * tally.floors / seeds) continue;
    // A total variation of 1 to twelve digits varies by rounding alone.
    if (metric == "tv" && mean > 1 - 1e-12) continue;
    const double ratio = std::sqrt(tally.squared_errors / seeds / variance);
    EXPECT_TRUE(ratio >= 0.7 && ratio <= 1.4) << metric << ": stderr is " << ratio << " times the spread";
    ++judged;
  }
  return judged;
}

// MIXULA_FULL_CALIBRATION=1 takes every row: 65536 chains up to d = 100 and 2048 beyond, in ten minutes on two cores.
TEST(Calibration, ErrorsMatchTheSpreadOnTheReferenceRows) {
  const bool full = std::getenv("MIXULA_FULL_CALIBRATION") != nullptr;
  int judged = 0;
  int rows = 0;
  for (const CsvRow& row : reference_table("ula_law.csv")) {
    if (row.text("k") == "inf" || (rows++ % 4 != 0 && !full)) continue;
    SCOPED_TRACE(describe(row));
    Spec spec = spec_of(row);
    spec.chains = full ? (spec.dim <= 100 ? 65536 : 2048)
                       : std::min<std::int64_t>(8192, 4'000'000 / (spec.dim * (spec.steps + 4)));
    spec.metrics = {"r2", "kl", "tv", "w1", "w2", "w_beta"};
    if (spec.chains >= 1024) judged += expect_honest_errors(spec);
  }
  EXPECT_GE(judged, full ? 300 : 60);
}

TEST(Calibration, ErrorsMatchTheSpreadForMomentsBoundsAndSamples) {
  const std::vector<std::string> all{"mean", "variance", "m_s", "energy", "kl", "w1", "w2", "sliced_w2"};
  const Scratch scratch;
  for (const std::int64_t dim : {1, 2, 16}) {
    std::vector<double> offset(dim, 0);
    offset[0] = 2;
    for (const char* potential : {"gaussian", "linear-tails", "gen-gaussian"}) {
      SCOPED_TRACE(std::string(potential) + " " + std::to_string(dim));
      Spec spec{.potential = {potential},
                .scheme = {"tamed"},
                .init = {"gaussian", {{"sigma", 1.5}, {"mean", offset}}},
                .dim = dim,
                .chains = 2048,
                .steps = 3,
                .step_size = 0.05,
                .metrics = all,
                .directions = 32};
      EXPECT_EQ(expect_honest_errors(spec), 2 * dim + 6);

      const Ensemble exact(
          {.potential = {potential}, .init = {"target"}, .dim = dim, .chains = 3000, .step_size = 0.1});
      spec.reference = scratch.write_sample(exact.states(), dim);
      spec.metrics = {"w1", "w2", "sliced_w2"};
      EXPECT_EQ(expect_honest_errors(spec), 3);
    }
  }
}

/// Targets without an exact reduction. MIXULA_FULL_CALIBRATION=1 takes more of them, with more chains.
std::vector<Spec> irreducible_targets() {
  const Component modes{"mixture", {{"centres", {-1.5, 1}}, {"exponents", {2, 1.5}}}};
  const auto on = [](const Component& potential, std::int64_t dim, std::int64_t chains) {
    return Spec{.potential = potential,
                .dim = dim,
                .chains = chains,
                .step_size = 0.01,
                .precision = Precision::float32,
                .beta = 3,
                .directions = 16};
  };
  if (std::getenv("MIXULA_FULL_CALIBRATION") == nullptr)
    return {on(modes, 2, 512), on({"banana", {{"sigma", 2}}}, 8, 512)};
  return {on(modes, 1, 4096),
          on(modes, 2, 4096),
          on({"banana", {{"sigma", 2}}}, 32, 2048),
          on({"funnel", {{"sigma", 1}}}, 10, 2048),
          on({"mixture", {{"centres", {0.0}}}}, 32, 2048),
          on({"mixture", {{"centres", {0.0}}}}, 256, 2048)};
}

const std::vector<std::string> bounds_and_views{"kl",        "tv",        "renyi2",   "chi2",         "fisher",
                                                "w1",        "w2",        "w_beta",   "kl_projected", "max_sliced_w2",
                                                "sliced_w2", "w1_radial", "w2_radial"};

TEST(Calibration, ErrorsMatchTheSpreadWithoutAnExactReduction) {
  for (Spec spec : irreducible_targets()) {
    SCOPED_TRACE(spec.potential.name + " " + std::to_string(spec.dim));
    std::vector<double> offset(spec.dim, 0);
    offset.back() = 2;
    spec.init = {"gaussian", {{"sigma", 0.8}, {"mean", offset}}};
    spec.metrics = bounds_and_views;
    if (spec.dim <= 2) spec.metrics.insert(spec.metrics.end(), {"kl_marginal", "w2_marginal"});
    EXPECT_GE(expect_honest_errors(spec), 5);
  }
}

TEST(Calibration, ErrorsMatchTheSpreadWhenAModeIsMissed) {
  for (const double weight : {1.0, 2.5}) {
    const Spec spec{.potential = {"mixture", {{"centres", {-4, 4}}, {"weights", {weight, 1}}}},
                    .init = {"gaussian", {{"mean", 4}}},
                    .dim = 2,
                    .chains = 2048,
                    .step_size = 0.01,
                    .metrics = {"kl", "tv", "renyi2", "w1", "w2"}};
    // Noise in the modes' weights gives w2 so high a floor that it may not be judged.
    EXPECT_GE(expect_honest_errors(spec), 4) << weight;
  }
}

TEST(Calibration, ErrorsMatchTheSpreadForShapesAndTimeAverages) {
  for (const std::int64_t size : {1, 8}) {
    const Spec spec{.potential = {"gen-gaussian", {{"p", 3}}},
                    .scheme = {"tamed-coordinate"},
                    .dim = 2,
                    .chains = 1024,
                    .steps = 40,
                    .step_size = 0.1,
                    .metrics = {"mean_avg", "variance_avg", "r2_avg", "ess", "covariance", "skewness", "kurtosis",
                                "quantiles", "virial", "grad_norm"},
                    .burn_in = 30,
                    .thin = 1,
                    .superchain_size = size};
    EXPECT_EQ(expect_honest_errors(spec), 22);
  }
}

TEST(Calibration, APerfectSampleSeldomPassesTheFloorOfTheBestBound) {
  FloorPasses passes;
  for (Spec spec : irreducible_targets()) {
    SCOPED_TRACE(spec.potential.name + " " + std::to_string(spec.dim));
    spec.init = {"target"};
    spec.metrics = bounds_and_views;
    if (spec.dim <= 2) spec.metrics.insert(spec.metrics.end(), {"kl_marginal", "w2_marginal"});
    for (const auto& [metric, tally] : over_seeds(spec)) {
      EXPECT_LE(tally.above_floor, 25) << metric;
      passes.add(metric.starts_with('w') || metric.contains("sliced") ? "transport" : "divergences", tally.above_floor,
                 seeds);
    }
  }
  passes.expect_one_in_twenty_at_most();
}

/// One row can show only a gross leak. The pool shows a small one.
void expect_honest_floors(const Spec& spec, FloorPasses& passes) {
  for (auto& [metric, tally] : over_seeds(spec)) {
    std::ranges::sort(tally.values);
    EXPECT_LE(tally.above_floor, 25) << metric;
    passes.add(metric, tally.above_floor, seeds);
    EXPECT_LT(tally.floors / seeds, 1.6 * tally.values[seeds * 95 / 100]) << metric << ": the floor is needlessly high";
  }
}

TEST(Calibration, FloorsAgainstAMuchLargerFileAreNeitherLowNorHigh) {
  FloorPasses passes;
  const Scratch scratch;
  for (const char* potential : {"gaussian", "linear-tails"}) {
    Spec spec{.potential = {potential},
              .init = {"target"},
              .dim = 1,
              .chains = 20000,
              .step_size = 0.01,
              .seed = seeds,
              .metrics = {"w1", "w2"}};
    spec.reference = scratch.write_sample(Ensemble(spec).states(), 1);
    for (const std::int64_t chains : {64, 1024}) {
      SCOPED_TRACE(std::string(potential) + " " + std::to_string(chains));
      spec.chains = chains;
      expect_honest_floors(spec, passes);
    }
  }
  passes.expect_one_in_twenty_at_most();
}

TEST(Calibration, APerfectSampleSeldomPassesAFloor) {
  FloorPasses passes;
  for (const char* potential : {"gaussian", "linear-tails", "double-well", "gen-gaussian"}) {
    for (const auto& [dim, chains] : {std::pair{1, 4096}, std::pair{2, 100}, std::pair{32, 1000}}) {
      const Spec spec{.potential = {potential},
                      .init = {"target"},
                      .dim = dim,
                      .chains = chains,
                      .step_size = 0.01,
                      .metrics = {"kl", "tv", "renyi2", "w1", "w2", "w_beta", "sliced_w2"},
                      .beta = 3,
                      .directions = 32};
      SCOPED_TRACE(std::string(potential) + " " + std::to_string(dim));
      expect_honest_floors(spec, passes);
    }
  }
  passes.expect_one_in_twenty_at_most();
}

}  // namespace
}  // namespace mixula::test
