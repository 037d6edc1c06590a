// Runs, sweeps and comparisons that meet other results in their folder.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "io/included_files.hpp"
#include "io/result_files.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"
#include "support/sweeps.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ResultFolder : public testing::Test {
 protected:
  [[nodiscard]] RunOptions fresh() const { return {.out = out, .report = false}; }
  [[nodiscard]] RunOptions resuming() const { return {.out = out, .report = false, .resume = true}; }
  [[nodiscard]] SweepOptions sweeping(bool force) const { return {.out = out, .force = force, .report = false}; }
  [[nodiscard]] std::string refusal(const RunOptions& options) const {
    return refusal_of([&] { return run(spec, options); });
  }
  [[nodiscard]] std::string sweep_refusal(bool force) const {
    return refusal_of([&] { return sweep({spec}, sweeping(force)); });
  }
  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const fs::path& path : fs::directory_iterator(out)) names.insert(path.filename());
    return names;
  }
  void run_with_every_file() const {
    Spec saving = spec;
    saving.save_samples = true;
    static_cast<void>(run(saving, {.out = out, .report = false, .resume = true, .trajectory = {{1}}}));
    ASSERT_EQ(files().size(), 6U);
  }

  Scratch folder;
  fs::path out = folder.path() / "out";
  Spec spec{.potential = {"gaussian"},
            .dim = 2,
            .chains = 32,
            .steps = 20,
            .step_size = 0.1,
            .backend = Backend::cpu,
            .threads = 1,
            .measure_at = std::int64_t{1},
            .metrics = {"r2"}};
};

TEST_F(ResultFolder, RepeatingAShortRunLosesNeitherItsTrajectoryNorItsSamples) {
  RunOptions options = fresh();
  options.trajectory = {{1, 2}};
  spec.save_samples = true;
  static_cast<void>(run(spec, options));
  ASSERT_FALSE(files().contains("checkpoint.bin"));
  const std::string before = read_file(out / "trajectory.npy");

  options.resume = true;
  std::vector<RunOptions> others(3, options);
  others[0].trajectory = {{3, 4}};
  others[1].trajectory_every = 2;
  others[2].trajectory.clear();
  for (const RunOptions& other : others) EXPECT_THAT(refusal(other), HasSubstr("trajectory 1-2 every 1"));
  spec.save_samples = false;
  EXPECT_THAT(refusal(options), HasSubstr("--save-samples"));
  spec.save_samples = true;
  EXPECT_TRUE(read_file(out / "trajectory.npy") == before);

  spec.steps = 30;
  static_cast<void>(run(spec, options));
  EXPECT_THAT(read_file(out / "trajectory.npy"), HasSubstr(before.substr(before.find('\n'))));
}

TEST_F(ResultFolder, ResumingDropsNoRowWhateverTheSchedulesAndCheckpoints) {
  std::mt19937 random(3);
  RunOptions options = resuming();
  std::vector<std::string> rows;
  for (int round = 0; round < 12; ++round) {
    spec.steps += std::int64_t(random() % 20);
    spec.measure_at = std::vector{std::int64_t(random()) % spec.steps};
    if (random() % 2 == 0) spec.measure_at = std::int64_t(1 + random() % 5);
    options.checkpoint = random() % 2 == 0;
    if (random() % 4 == 0) fs::remove(out / "checkpoint.bin");
    static_cast<void>(run(spec, options));
    std::vector<std::string> now;
    for (const CsvRow& row : read_csv(out / "metrics.csv")) now.push_back(row.text("step") + ' ' + row.text("value"));
    EXPECT_THAT(now, testing::IsSupersetOf(rows)) << "round " << round;
    rows = now;
  }
}

TEST_F(ResultFolder, AStaleCheckpointDropsNoLaterResults) {
  RunOptions options = resuming();
  static_cast<void>(run(spec, options));
  options.checkpoint = false;
  spec.steps = 40;
  static_cast<void>(run(spec, options));
  spec.steps = 30;
  EXPECT_THAT(refusal(resuming()), HasSubstr("already at step 40"));
  EXPECT_THAT(io::read_measured_steps(out), ElementsAre(20, 40));
  spec.steps = 50;
  static_cast<void>(run(spec, resuming()));
  EXPECT_THAT(io::read_measured_steps(out), ElementsAre(20, 40, 50));
}

TEST_F(ResultFolder, AForcedSweepLeavesNothingOfARun) {
  run_with_every_file();
  EXPECT_THAT(sweep_refusal(false), HasSubstr("--force"));
  spec.reference = out / "samples.npy";
  EXPECT_THAT(sweep_refusal(true), HasSubstr("would be lost"));
  EXPECT_EQ(files().size(), 6U);
  spec.reference.clear();
  static_cast<void>(sweep({spec}, sweeping(true)));
  EXPECT_THAT(files(), ElementsAre("cells.csv", "cells.jsonl", "fits.csv", "metrics.csv", "run.json", "slopes.csv",
                                   "steps.csv"));
}

TEST_F(ResultFolder, ASweepKeepsOutOfAKilledRunsFolder) {
  run_with_every_file();
  for (const std::string& name : files()) {
    if (name != "checkpoint.bin") fs::remove(out / name);
  }
  EXPECT_THAT(sweep_refusal(false), HasSubstr("checkpoint.bin"));
}

TEST_F(ResultFolder, ARunKeepsSweepsAndComparisonsOutUntilItEnds) {
  const SampleFile sample{folder.write("sample.csv", "1\n2\n4\n")};
  const auto comparing = [&] {
    return compare(sample, sample, {.metrics = {"mean"}, .backend = Backend::cpu, .out = out, .force = true});
  };
  RunOptions options = resuming();
  std::vector<std::string> refusals;
  options.on_start = [&](const Ensemble& /*ensemble*/) { refusals = {sweep_refusal(true), refusal_of(comparing)}; };
  static_cast<void>(run(spec, options));
  EXPECT_THAT(refusals, ElementsAre(HasSubstr("is working in it"), HasSubstr("is working in it")));
  static_cast<void>(comparing());
  EXPECT_THAT(files(), ElementsAre("metrics.csv"));
}

TEST_F(ResultFolder, ASweepAnnouncesTheMalaReferencesThatItHasYetToMake) {
  folder.write("data.csv", "a,y\n1,1\n2,0\n-1,0\n0.5,1\n-2,1\n");
  const fs::path file = folder.write(
      "spec.toml",
      "potential = { name = 'regression', data = 'data.csv', family = 'logistic', response = 'y' }\nchains = 64\n"
      "steps = 0\nreference_steps = 64\nbackend = 'cpu'\nthreads = 1\n[sweep]\nstep_size = [0.1, 0.2, 0.3]");
  const std::string command = "sweep " + file.string() + " --no-report --out " + out.string();
  EXPECT_THAT(Program(command).wait().err,
              AllOf(HasSubstr("note: for kl, w2"), HasSubstr("step_size = 0.1, and likewise in 2 more")));
  EXPECT_THAT(Program(command).wait().err, AllOf(HasSubstr("3 kept"), testing::Not(HasSubstr("note"))));
}

TEST_F(ResultFolder, AChangeInWhatAHeaderIncludesMakesAnotherPotential) {
  const fs::path outer = folder.write("outer.hpp", "#pragma once\n#  include \"inner.hpp\"\n");
  const fs::path header = folder.write("own.hpp", "#include \"" + outer.string() + R"("
#include <mixula/potentials/structure.hpp>
struct Own : mixula::Radial {
  template <class Real> MIXULA_HD Real energy(Real r2) const { return Real(stiffness) * r2; }
};)");
  spec.potential = {"source", {{"path", header.string()}, {"type", "Own"}}};
  spec.precision = Precision::float64;
  spec.steps = 0;
  spec.metrics = {"energy"};
  const auto energy_of = [](const RunResult& result) { return result.measurements.back().estimates.back().value; };
  folder.write("inner.hpp", "#include \"outer.hpp\"\nconstexpr double stiffness = 1;\n");
  const double before = energy_of(run(spec, resuming())).value_or(0);
  const SweepOptions elsewhere{.out = folder.path() / "sweep", .report = false};
  static_cast<void>(sweep({spec}, elsewhere));

  folder.write("inner.hpp", "#include \"outer.hpp\"\nconstexpr double stiffness = 2;\n");
  EXPECT_THAT(refusal(resuming()), AllOf(HasSubstr("potential.path"), HasSubstr("including files")));
  EXPECT_THAT(refusal_of([&] { return sweep({spec}, elsewhere); }), HasSubstr("does not have"));
  EXPECT_EQ(energy_of(run(spec)), 2 * before) << "the cache holds the old code";
}

TEST(IncludedFiles, AreFoundInAnyTextAndOnlyThere) {
  const Scratch folder;
  folder.write("b", "1");
  const std::vector<std::string> pieces{"#", "include", " ", "\"", "<", ">", "\n", "a", "/", ".."};
  std::mt19937 random(4);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    for (auto left = random() % 16; left > 0; --left) text += pieces[random() % pieces.size()];
    EXPECT_EQ(io::digest_of_includes(folder.write("a", text)), "") << text;
    EXPECT_NE(io::digest_of_includes(folder.write("a", text + "\n#include \"b\"")), "") << text;
  }
}

}  // namespace
}  // namespace mixula::test
