// A run among ranks that are threads, against the same run alone.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "cpu/cpu_device.hpp"
#include "ranks/order_statistics.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/thread_ranks.hpp"

namespace mixula::test {
namespace {

using testing::Each;
using testing::HasSubstr;

RunResult run_on(int count, const Spec& spec, const RunOptions& options) {
  RunResult first;
  const auto work = [&](Ranks& ranks) {
    RunOptions own = options;
    own.ranks = &ranks;
    RunResult result = run(spec, own);
    if (ranks.rank() == 0) first = std::move(result);
  };
  EXPECT_THAT(on_ranks(count, work), Each(""));
  return first;
}

/// Rounding is all that differs, and a distance near zero is the root of a rounded sum.
void expect_same_estimates(const RunResult& shared, const RunResult& alone) {
  const double share = std::sqrt(alone.spec.precision == Precision::float32 ? 0x1p-23 : 0x1p-52);
  ASSERT_EQ(shared.measurements.size(), alone.measurements.size());
  for (std::size_t i = 0; i < alone.measurements.size(); ++i) {
    EXPECT_EQ(shared.measurements[i].diverged, alone.measurements[i].diverged);
    ASSERT_EQ(shared.measurements[i].estimates.size(), alone.measurements[i].estimates.size());
    auto found = shared.measurements[i].estimates.begin();
    for (const Estimate& expected : alone.measurements[i].estimates) {
      SCOPED_TRACE(expected.metric + " at step " + std::to_string(alone.measurements[i].step));
      const double scale = std::abs(expected.value.value_or(0)) + expected.standard_error.value_or(0);
      for (const auto figure : {&Estimate::value, &Estimate::standard_error, &Estimate::floor}) {
        if ((*found).*figure == expected.*figure) continue;
        EXPECT_NEAR(((*found).*figure).value_or(NAN), (expected.*figure).value_or(NAN), share * scale);
      }
      EXPECT_EQ(found++->method, expected.method);
    }
  }
}

class RunOnRanks : public OnEachPlatform {
 protected:
  [[nodiscard]] Spec spec_from(const std::string& toml) const {
    Spec spec = here(load_spec(folder.write("spec.toml", "save_samples = true\nthreads = 1\n" + toml)));
    if (std::holds_alternative<std::int64_t>(spec.measure_at)) spec.measure_at = std::vector{spec.steps};
    return spec;
  }

  [[nodiscard]] RunOptions into(const std::string& name) const {
    return {.out = folder.path() / name, .force = true, .report = false};
  }

  void expect_same_file(const std::string& name) const {
    const std::string expected = read_file(folder.path() / "alone" / name);
    EXPECT_FALSE(expected.empty());
    EXPECT_TRUE(read_file(folder.path() / "shared" / name) == expected) << name << " differs";
  }

  RunResult expect_agreement(const Spec& spec, bool has_same_bits = true) const {
    RunResult alone = run(spec, into("alone"));
    for (const int count : small() ? std::vector{3} : std::vector{2, 3}) {
      SCOPED_TRACE(std::to_string(count) + " ranks");
      const RunResult shared = run_on(count, spec, into("shared"));
      expect_same_estimates(shared, alone);
      EXPECT_EQ(shared.spec.step_size, alone.spec.step_size);
      EXPECT_EQ(shared.divergence.first_step, alone.divergence.first_step);
      if (!has_same_bits) continue;
      expect_same_file("samples.npy");
      expect_same_file("marginals.csv");
    }
    return alone;
  }

  static std::vector<std::string> all_metrics() {
    std::vector<std::string> names;
    for (const CatalogEntry& entry : catalog().metrics) names.emplace_back(entry.name);
    return names;
  }

  Scratch folder;
};
INSTANTIATE_TEST_SUITE_P(, RunOnRanks,
                         testing::Values(Platform{Backend::cpu, Precision::float32},
                                         Platform{Backend::cpu, Precision::float64},
                                         Platform{Backend::cuda, Precision::float32}),
                         testing::PrintToStringParamName());

const std::string mixture = "potential = { name = 'mixture', centres = [[-1, 0, 0], [1, 1, 0]] }\nstep_size = 0.1\n";

TEST_P(RunOnRanks, GivesEveryMetricAgainstExactDraws) {
  Spec spec = spec_from(mixture +
                        "chains = 302\nsteps = 12\nthin = 2\nsuperchain_size = 2\nsubsample = 70\ndirections = 8\n"
                        "first_chain = 6\nscheme = 'mala'\ninit = { name = 'gaussian', mean = 1 }");
  spec.metrics = all_metrics();
  const RunResult alone = expect_agreement(spec);
  for (const Estimate& estimate : alone.measurements.back().estimates) EXPECT_TRUE(estimate.value) << estimate.metric;
}

TEST_P(RunOnRanks, GivesDistancesToRadialAndSeparableLaws) {
  for (const char* target : {"potential = 'double-well'\ninit = { name = 'point', at = 1 }",
                             "potential = { name = 'gen-gaussian', p = 1.5 }"}) {
    static_cast<void>(expect_agreement(
        spec_from(std::string(target) + "\ndim = 3\nchains = 401\nsteps = 6\nstep_size = 0.02\nmeasure_at = [0, 6]\n"
                                        "metrics = ['r2', 'kl', 'w2', 'w1', 'tv', 'renyi2']")));
  }
}

TEST_P(RunOnRanks, KeepsTheLayoutOfAllTheChains) {
  // A third of these chains alone would take other teams on a GPU, and rows in place of tiles on the CPU.
  const bool is_on_gpu = platform().backend == Backend::cuda;
  const Spec spec = spec_from(std::string(is_on_gpu ? "chains = 8192\ndim = 64" : "chains = 120\ndim = 300") +
                              "\npotential = 'double-well'\nsteps = 2\nstep_size = 0.001");
  const auto states_on = [&](Ranks* ranks) {
    Ensemble ensemble(spec, ranks);
    ensemble.advance(spec.steps);
    return ensemble.states();
  };
  const std::vector<double> alone = states_on(nullptr);
  EXPECT_THAT(on_ranks(3, [&](Ranks& ranks) { EXPECT_TRUE(states_on(&ranks) == alone); }), Each(""));
}

TEST_P(RunOnRanks, CountsDivergedChainsOnAll) {
  const RunResult alone =
      expect_agreement(spec_from("potential = 'double-well'\ndim = 3\nchains = 401\nsteps = 6\nstep_size = 0.2\ninit = "
                                 "{ name = 'gaussian', sigma = 1 }"));
  EXPECT_GT(alone.divergence.count, 0);
  EXPECT_LT(alone.divergence.count, 401);
}

class RunOnCpuRanks : public RunOnRanks {};
INSTANTIATE_TEST_SUITE_P(, RunOnCpuRanks,
                         testing::Values(Platform{Backend::cpu, Precision::float32},
                                         Platform{Backend::cpu, Precision::float64}),
                         testing::PrintToStringParamName());

TEST_P(RunOnCpuRanks, GivesEveryMetricAgainstAWeightedFile) {
  std::mt19937 random(1);
  std::string table = "a,b,c,w\n";
  for (int row = 0; row < 400; ++row) {
    for (int j = 0; j < 3; ++j) table += std::to_string(draw_normal(random)) + ',';
    table += std::to_string(2 + row % 2) + '\n';
  }
  Spec spec = spec_from(mixture + "chains = 301\nsteps = 4\nsubsample = 70\nreference_weights = 'w'");
  spec.reference = folder.write("reference.csv", table);
  spec.metrics = all_metrics();
  static_cast<void>(expect_agreement(spec));
}

// In two dimensions a correlation matrix has equal diagonal entries, so rounding alone sets its eigenvectors' signs.
TEST_P(RunOnCpuRanks, GivesTheSameEntropyBoundOfAMixture) {
  Spec spec = spec_from(
      "potential = { name = 'mixture', centres = [[-1, 0], [1, 1]] }\ninit = { name = 'gaussian', sigma = 0.1 }\n"
      "chains = 301\nsteps = 0\nstep_size = 0.1\nmetrics = ['kl']");
  for (spec.seed = 0; spec.seed < 8; ++spec.seed) {
    EXPECT_THAT(expect_agreement(spec).measurements.back().estimates.back().method, HasSubstr("entropy"));
  }
}

TEST_P(RunOnCpuRanks, RepeatsAShortRunWithItsMeasurements) {
  Spec spec = spec_from(mixture + "chains = 50\nsteps = 4\nmeasure_at = [3]\nmetrics = ['r2']");
  static_cast<void>(run(spec, into("shared")));
  spec.steps = 6;
  spec.measure_at = std::int64_t{1};
  const RunResult shared = run_on(2, spec, {.out = folder.path() / "shared", .report = false, .resume = true});
  spec.measure_at = std::vector<std::int64_t>{3, 4};
  expect_same_estimates(shared, run(spec, into("alone")));
}

TEST_P(RunOnCpuRanks, WarmsUpAndChoosesItsStepAgainstAMalaReference) {
  static_cast<void>(folder.write("data.csv", "y,a,b\n1,0.5,20\n0,-1,35\n1,2,11\n0,0.1,18\n1,-0.3,9\n0,0.7,40\n"));
  // With few chains every rank takes the whole warm-up.
  for (const int chains : {40, 700}) {
    const RunResult alone = expect_agreement(
        spec_from("potential = { name = 'regression', data = 'data.csv', family = 'logistic', response = 'y', prior = "
                  "'normal' }\n"
                  "preconditioner = 'dense'\nstep_size = 'auto'\nsteps = 5\ninit = { name = 'gaussian', sigma = 30 }\n"
                  "chains = " +
                  std::to_string(chains)),
        false);
    EXPECT_THAT(alone.measurements.back().estimates.back().method, HasSubstr("against"));
  }
}

TEST_P(RunOnRanks, ResumesOnAnotherNumberOfRanks) {
  const Spec spec = spec_from(
      "potential = 'double-well'\nscheme = 'baoab'\ndim = 3\nchains = 50\nsteps = 12\nstep_size = 0.1\nthin = 1\n"
      "burn_in = 2\nmeasure_at = [3, 6, 9, 12]\nmetrics = ['r2', 'mean_avg']");
  RunOptions options = into("alone");
  options.trajectory = {{40, 49}, {10, 30}};
  options.trajectory_every = 3;
  const RunResult alone = run(spec, options);

  options.out = folder.path() / "shared";
  options.force = false;
  options.resume = true;
  for (const auto& [count, stop] : {std::pair{3, 3}, std::pair{1, 6}, std::pair{2, 9}}) {
    options.on_progress = [last = stop](std::int64_t step) { return step < last; };
    EXPECT_EQ(run_on(count, spec, options).steps_taken, stop);
  }
  options.on_progress = nullptr;
  expect_same_estimates(run_on(3, spec, options), alone);
  expect_same_file("samples.npy");
  expect_same_file("trajectory.npy");
}

Spec long_run() {
  return {.potential = {"gaussian"},
          .dim = 2,
          .chains = 64,
          .steps = 1'000'000'000,
          .step_size = 0.1,
          .backend = Backend::cpu,
          .threads = 1,
          .metrics = {"r2"}};
}

TEST(RanksOfARun, AllStopWhenOneAsksOrFails) {
  for (const bool fails : {false, true}) {
    const std::vector<std::string> errors = on_ranks(3, [&](Ranks& ranks) {
      RunOptions options{.ranks = &ranks};
      options.on_progress = [&](std::int64_t /*step*/) {
        if (ranks.rank() == 1 && fails) throw std::runtime_error("the card is gone");
        return ranks.rank() != 1;
      };
      EXPECT_TRUE(run(long_run(), options).interrupted);
    });
    EXPECT_THAT(errors, Each(fails ? "failed: rank 1: the card is gone" : ""));
  }
}

TEST(RanksOfARun, AllRefuseWhatOneRefuses) {
  const Scratch used;
  static_cast<void>(used.write("metrics.csv", ""));
  const auto errors = [](const std::function<void(Spec&, RunOptions&)>& change) {
    return on_ranks(3, [&](Ranks& ranks) {
      Spec spec = long_run();
      RunOptions options{.ranks = &ranks};
      change(spec, options);
      static_cast<void>(run(spec, options));
    });
  };
  EXPECT_THAT(errors([&](Spec&, RunOptions& options) { options.out = used.path(); }),
              Each(HasSubstr("refused: out = ")));
  EXPECT_THAT(errors([](Spec& spec, RunOptions&) { spec.chains = 2; }),
              Each(HasSubstr("each of 3 ranks needs a chain")));
  EXPECT_THAT(errors([](Spec& spec, RunOptions& options) { spec.seed = options.ranks->rank() / 2; }),
              Each(HasSubstr("refused: the ranks differ in their runs")));
}

TEST(OrderStatistics, AreThoseOfAllKeysSortedTogether) {
  std::mt19937 random(2);
  const std::vector<double> awkward{0.0, -0.0, 1e-40, -1e-40, HUGE_VAL, -HUGE_VAL, 1, 1, -3e38};
  for (int round = 0; round < 20; ++round) {
    const int bytes = round % 2 == 0 ? 4 : 8;
    std::vector<std::vector<double>> keys(2 + round % 3);
    std::vector<double> all;
    for (std::vector<double>& own : keys) {
      own.resize(1 + random() % 40);
      for (double& key : own) {
        key = random() % 3 == 0 ? awkward[random() % awkward.size()] : draw_normal(random);
        all.push_back(bytes == 4 ? float(key) : key);
      }
      std::ranges::sort(own);
    }
    std::ranges::sort(all);
    std::vector<Index> places(all.size());
    std::iota(places.begin(), places.end(), 0);
    const auto work = [&](Ranks& ranks) {
      const auto device = cpu::make_device(1);
      const backend::OwnedMatrix sorted(*device, backend::extents(1, std::ssize(keys[ranks.rank()]), bytes));
      const backend::OwnedMatrix found(*device, backend::extents(1, std::ssize(all)));
      upload(*device, keys[ranks.rank()], sorted.view());
      order_statistics(*device, ranks::Group(&ranks), sorted.view(), places.data(), found.view());
      EXPECT_EQ(download(*device, found.view()), all);
    };
    EXPECT_THAT(on_ranks(int(keys.size()), work), Each(""));
  }
}

}  // namespace
}  // namespace mixula::test
