// Ensembles and runs that are stopped and go on, and the trajectories that they write.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <random>

#include "io/npy.hpp"
#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "support/backends.hpp"
#include "support/kills.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

Spec small_spec() {
  return {.potential = {"power-mix"},
          .dim = 3,
          .chains = 70,
          .steps = 100,
          .step_size = 0.05,
          .seed = 4,
          .backend = Backend::cpu,
          .threads = 1,
          .measure_at = std::vector<std::int64_t>{0, 30, 60},
          .metrics = {"r2"}};
}

std::string rows_of(const std::vector<Measurement>& measurements) {
  std::string text;
  for (const Measurement& measurement : measurements) {
    for (const Estimate& estimate : measurement.estimates) text += io::metrics_row(measurement, estimate) + '\n';
  }
  return text;
}

std::string rows_of(Ensemble& ensemble) {
  return rows_of(
      {{ensemble.step(), ensemble.time(), ensemble.divergence().count, ensemble.measure(ensemble.spec().metrics)}});
}

class Resuming : public OnEachPlatform {
 protected:
  /// Compares one ensemble left alone with one that passes through a file at each of the stops. Returns the second.
  Ensemble expect_same_bits(const Spec& given, const std::vector<std::int64_t>& stops) {
    const Spec spec = here(given);
    SCOPED_TRACE(spec.potential.name + ", " + spec.scheme.name + ", " + spec.preconditioner.name);
    Ensemble alone(spec);
    alone.checkpoint(file);
    Ensemble resumed(spec, file);
    // Estimators keep what they work out at their first use, which must not depend on when that is.
    EXPECT_EQ(rows_of(resumed), rows_of(alone));
    alone.advance(spec.steps);
    for (const std::int64_t stop : stops) {
      resumed.advance(stop - resumed.step());
      resumed.checkpoint(file);
      resumed = Ensemble(spec, file);
    }
    resumed.advance(spec.steps - resumed.step());
    EXPECT_THAT(resumed.states(), testing::Pointwise(testing::NanSensitiveDoubleNear(0), alone.states()));
    EXPECT_EQ(rows_of(resumed), rows_of(alone));
    EXPECT_EQ(resumed.divergence().first_step, alone.divergence().first_step);
    EXPECT_EQ(resumed.spec().step_size, alone.spec().step_size);
    EXPECT_EQ(resumed.warnings(), alone.warnings());
    return resumed;
  }

  Scratch folder;
  fs::path file = folder.path() / "checkpoint.bin";
};

TEST_P(Resuming, EverySchemeGoesOnBitForBit) {
  std::mt19937 random(2);
  for (const CatalogEntry& scheme : catalog().schemes) {
    if (small() && scheme.name != "baoab" && scheme.name != "mala") continue;
    Spec spec = small_spec();
    spec.scheme = {std::string(scheme.name)};
    spec.step_decay = 0.1;
    spec.first_chain = 9;
    spec.burn_in = 20;
    spec.thin = 7;
    spec.metrics = {"r2", "mean_avg", "variance_avg"};
    if (scheme.name == "sgld") {
      const fs::path data = folder.write("data.csv", "a,b,y\n1,0,1\n0,1,2\n1,1,2\n2,1,5\n-1,2,0\n");
      spec.potential = {"regression", {{"data", data.string()}, {"family", "linear"}, {"response", "y"}}};
      spec.scheme.parameters = {{"batch_size", 2}};
      spec.dim = 0;
    }
    expect_same_bits(spec, {1, 37, 38 + std::int64_t(random() % 60), 100});
  }
}

TEST_P(Resuming, KeepsTheWhitenedStates) {
  Spec spec = small_spec();
  spec.scheme = {"baoab"};
  spec.preconditioner = {"diagonal", {{"covariance", {0.3, 0.7, 1.1}}}};
  expect_same_bits(spec, {37});
}

TEST_P(Resuming, KeepsTheCountAndTheFirstStepOfDivergence) {
  Spec spec = small_spec();
  spec.scheme = {"baoab"};
  spec.escape_radius = 1.1;
  const Divergence divergence = expect_same_bits(spec, {60}).divergence();
  EXPECT_GT(divergence.count, 0);
  EXPECT_LT(divergence.count, spec.chains);
  EXPECT_LT(divergence.first_step.value_or(60), 60);
}

MIXULA_ON_EACH_PLATFORM(Resuming);

class ResumingOnTheCpu : public Resuming {
 protected:
  [[nodiscard]] Platform platform() const override { return {Backend::cpu, Precision::automatic}; }
};

TEST_F(ResumingOnTheCpu, KeepsWhatTheWarmUpAndTheAutomaticStepChose) {
  for (const auto& [map, scheme] : {std::pair{"dense", "mala"}, std::pair{"diagonal", "baoab"}}) {
    Spec spec = small_spec();
    spec.scheme = {scheme};
    spec.preconditioner = {map, {{"warm_up", 20}}};
    spec.step_size = 0;
    spec.auto_step_size = true;
    expect_same_bits(spec, {37});
  }
}

TEST_F(ResumingOnTheCpu, EveryMetricReadsTheSame) {
  Spec spec = small_spec();
  spec.chains = 256;
  spec.superchain_size = 4;
  spec.metrics.clear();
  for (const CatalogEntry& metric : catalog().metrics) spec.metrics.emplace_back(metric.name);
  expect_same_bits(spec, {70});
}

TEST_F(ResumingOnTheCpu, LongChainsKeepTheirVelocities) {
  Spec spec = small_spec();
  spec.potential = {"gaussian"};
  spec.scheme = {"baoab"};
  spec.dim = 5001;
  spec.chains = 3;
  expect_same_bits(spec, {37});
}

TEST_F(ResumingOnTheCpu, RestoredStatesStayWithoutSymmetryAndCountAcceptanceAnew) {
  Spec spec = small_spec();
  spec.scheme = {"mala"};
  spec.chains = 512;
  spec.metrics = {"kl"};
  Ensemble ensemble(spec);
  ASSERT_EQ(measured(ensemble, "kl").kind, Kind::exact);
  ensemble.restore(ensemble.states(), 50);
  ensemble.advance(10);
  ensemble.checkpoint(file);
  Ensemble resumed(spec, file);
  EXPECT_EQ(measured(resumed, "kl").kind, Kind::lower_bound);
  EXPECT_EQ(rows_of(resumed), rows_of(ensemble));
}

class CudaResuming : public Resuming {
 protected:
  [[nodiscard]] Platform platform() const override { return {Backend::cuda, Precision::float64}; }
};

TEST_F(CudaResuming, ChangingBackEndsAgreesToRounding) {
  Spec spec = here(small_spec());
  spec.scheme = {"baoab"};
  Ensemble alone(spec);
  alone.advance(20);
  alone.checkpoint(file);
  for (const Backend backend : {Backend::cpu, Backend::cuda}) {
    spec.backend = backend;
    Ensemble resumed(spec, file);
    resumed.advance(20);
    resumed.checkpoint(file);
    alone.advance(20);
    // A few dozen roundings a step, where lost velocities would show in the first digit.
    EXPECT_THAT(resumed.states(), testing::Pointwise(testing::DoubleNear(60 * 64 * epsilon()), alone.states()));
  }
}

class ResumedRun : public testing::Test {
 protected:
  [[nodiscard]] RunOptions into(const char* name) const {
    return {.out = folder.path() / name,
            .report = false,
            .resume = true,
            .trajectory = {{7}, {2, 4}},
            .trajectory_every = 8};
  }
  [[nodiscard]] RunOptions stopping_at(std::int64_t last) const {
    RunOptions options = into("out");
    options.on_progress = [last](std::int64_t step) { return step < last; };
    return options;
  }
  [[nodiscard]] std::string refusal(const RunOptions& options) const {
    return refusal_of([&] { return run(spec, options); });
  }
  [[nodiscard]] std::string command(const std::string& flags) const {
    return "run --potential gaussian --dim 4 --step-size 0.1 --backend cpu --threads 1 --metrics r2 --no-report "
           "--out " +
           out.string() + " " + flags;
  }
  void expect_as_if_left_alone() const {
    const RunResult alone = run(spec, into("alone"));
    const RunResult resumed = run(spec, into("out"));
    EXPECT_EQ(rows_of(resumed.measurements), rows_of(alone.measurements));
    EXPECT_FALSE(resumed.interrupted);
    for (const char* name : {"metrics.csv", "marginals.csv", "trajectory.npy"}) {
      EXPECT_EQ(read_file(out / name), read_file(folder.path() / "alone" / name)) << name;
    }
  }

  Scratch folder;
  fs::path out = folder.path() / "out";
  Spec spec = small_spec();
};

TEST_F(ResumedRun, StopsOnAndBetweenMeasurementsLeaveNoTrace) {
  spec.metrics = {"kl", "mean_avg"};
  for (const std::int64_t step : {8, 30, 40, 96}) {
    const RunResult result = run(spec, stopping_at(step));
    EXPECT_EQ(result.steps_taken, step);
    EXPECT_EQ(result.measurements.back().step, step);
    EXPECT_EQ(result.checkpoint, out / "checkpoint.bin");
  }
  expect_as_if_left_alone();
  expect_as_if_left_alone();
}

TEST_F(ResumedRun, ExtendsItsStepsAndKeepsItsBurnIn) {
  spec.steps = 60;
  spec.metrics = {"r2_avg"};
  static_cast<void>(run(spec, into("out")));
  spec.steps = 100;
  spec.threads = 2;
  const RunResult longer = run(spec, into("out"));
  spec.burn_in = 30;
  EXPECT_EQ(rows_of(longer.measurements), rows_of(run(spec, into("alone")).measurements));
  EXPECT_EQ(read_file(out / "trajectory.npy"), read_file(folder.path() / "alone/trajectory.npy"));
}

TEST_F(ResumedRun, GoesOnAfterEveryChainHasDiverged) {
  spec.escape_radius = 1;
  spec.step_size = 0.2;
  ASSERT_TRUE(run(spec, stopping_at(8)).interrupted);
  expect_as_if_left_alone();
  EXPECT_EQ(io::read_record(out / "run.json").result.divergence.count, spec.chains);
  expect_as_if_left_alone();
}

TEST_F(ResumedRun, AShortRunKeepsNoCheckpointAndIsRepeatedOnlyForItsOwnSpec) {
  RunOptions first = into("out");
  first.resume = false;
  EXPECT_TRUE(run(spec, first).checkpoint.empty());
  EXPECT_FALSE(fs::exists(out / "checkpoint.bin"));
  spec.seed += 1;
  EXPECT_THAT(refusal(into("out")), HasSubstr("already holds results"));
  spec.seed -= 1;
  spec.steps = 99;
  EXPECT_THAT(refusal(into("out")), HasSubstr("already at step 100"));
  spec.steps = 120;
  spec.measure_at = std::vector<std::int64_t>{0, 30, 60, 100};
  expect_as_if_left_alone();

  EXPECT_THAT(refusal(first), HasSubstr("--resume"));
  static_cast<void>(run(spec, {.out = out, .force = true, .report = false}));
  EXPECT_FALSE(fs::exists(out / "checkpoint.bin") || fs::exists(out / "trajectory.npy")) << "they are the old run's";
}

TEST_F(ResumedRun, ChangesAreRefusedWithTheReasonAndLoseNothing) {
  const std::string points = "a,b,c\n1,2,3\n0,1,0\n2,0,1\n";
  spec.reference = folder.write("reference.csv", points);
  ASSERT_TRUE(run(spec, stopping_at(72)).interrupted);
  const auto refusal_after = [&](const auto& change) {
    Spec other = spec;
    RunOptions options = into("out");
    change(other, options);
    return refusal_of([&] { return run(other, options); });
  };
  EXPECT_THAT(refusal_after([](Spec& s, RunOptions&) { s.seed = 5; }),
              HasSubstr("seed = 5: the checkpoint was made with 4"));
  EXPECT_THAT(refusal_after([](Spec& s, RunOptions&) { s.seed = 0; }), HasSubstr("seed = the default"));
  EXPECT_THAT(refusal_after([](Spec& s, RunOptions&) { s.scheme = {"tamed"}; }), HasSubstr("scheme.name"));
  EXPECT_THAT(refusal_after([](Spec& s, RunOptions&) { s.steps = 71; }), HasSubstr("already at step 72"));
  EXPECT_THAT(refusal_after([](Spec&, RunOptions& o) { o.trajectory_every = 4; }), HasSubstr("7,2-4 every 8"));
  EXPECT_THAT(refusal_after([](Spec&, RunOptions& o) { o.checkpoint_every = std::nan(""); }), HasSubstr("seconds"));
  EXPECT_THAT(refusal_after([](Spec&, RunOptions& o) { o.out.clear(); }), HasSubstr("--out"));
  folder.write("reference.csv", "a,b,c\n1,2,3\n0,1,0\n2,0,2\n");
  EXPECT_THAT(refusal(into("out")), HasSubstr("reference = a file of"));
  spec.reference = folder.write("moved.csv", points);

  for (const std::string name : {"out/checkpoint.bin", "out/trajectory.npy"}) {
    const std::string whole = read_file(folder.path() / name);
    folder.write(name, whole.substr(0, whole.size() - 1));
    EXPECT_THAT(refusal(into("out")), AllOf(HasSubstr(name), HasSubstr("truncated")));
    folder.write(name, std::string(whole).replace(whole.size() - 300, 4, "oops"));
    EXPECT_THAT(refusal(into("out")), AllOf(HasSubstr(name), HasSubstr("damaged")));
    folder.write(name, whole);
  }
  expect_as_if_left_alone();
}

TEST_F(ResumedRun, ASecondRunInTheFolderIsRefused) {
  RunOptions options = into("out");
  std::string message;
  options.on_start = [&](const Ensemble& /*ensemble*/) { message = refusal(into("out")); };
  static_cast<void>(run(spec, options));
  EXPECT_THAT(message, HasSubstr("another run"));
}

TEST_F(ResumedRun, TheTrajectoryHasTheChosenChainsWhileTheRunGoesOn) {
  spec.first_chain = 2;
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    spec.precision = precision;
    Ensemble ensemble(spec);
    std::vector<double> expected;
    for (; ensemble.step() <= spec.steps; ensemble.advance(8)) {
      const std::vector<double> states = ensemble.states();
      expected.insert(expected.end(), states.begin() + 15, states.begin() + 18);
      expected.insert(expected.end(), states.begin(), states.begin() + 9);
    }
    RunOptions options = into("out");
    options.on_measurement = [&](const Measurement& measurement) {
      const io::NpyReader file(out / "trajectory.npy");
      ASSERT_EQ(file.rows(), 4 * (measurement.step / 8 + 1));
      EXPECT_THAT(file.read_rows(0, file.rows(), 1e9), testing::ElementsAreArray(expected.data(), 3 * file.rows()));
    };
    static_cast<void>(run(spec, options));
    EXPECT_THAT(read_file(out / "trajectory.npy"), HasSubstr("'shape': (13, 4, 3)"));
    fs::remove_all(out);
  }
}

TEST_F(ResumedRun, AnImpossibleTrajectoryIsRefusedBeforeAnythingIsWritten) {
  for (const auto& [flags, reason] :
       {std::pair{"0-4095 --steps 1e12", "has room for"}, std::pair{"4096", "4096 chains"}, std::pair{"5-3", "lowest"},
        std::pair{"1,", "as in"}, std::pair{"1 --trajectory-every 0", "trajectory_every"}}) {
    const Outcome outcome = Program(command(std::string("--steps 10 --trajectory ") + flags)).wait();
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_FALSE(fs::exists(out));
  }
}

TEST_F(ResumedRun, ASignalLeavesACheckpoint) {
  Program program(command("--chains 64 --steps 1e12"));
  program.await_output();
  program.signal(SIGTERM);
  EXPECT_THAT(program.wait().err, HasSubstr("--resume"));
  const std::string step = std::to_string(io::read_record(out / "run.json").result.steps_taken);
  const Outcome outcome = Program(command("--chains 64 --resume --steps " + step)).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("resuming from step " + step));
}

TEST_F(ResumedRun, AFullDiskIsToldAndLeavesTheLastCheckpointWhole) {
  ASSERT_EQ(Program(command("--steps 10 --resume")).wait().status, 0);
  const std::string before = read_file(out / "checkpoint.bin");
  for (const std::string flags : {"--checkpoint-every 0", ""}) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{before.size() / 2, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    Program program(command("--steps 20 --resume " + flags));
    setrlimit(RLIMIT_FSIZE, &usual);
    const Outcome outcome = program.wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("checkpoint.bin"), HasSubstr("step 10 is whole"), HasSubstr("too large")));
    EXPECT_TRUE(read_file(out / "checkpoint.bin") == before);
    EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 4) << "no partial file is left";
    EXPECT_EQ(read_csv(out / "metrics.csv").back().whole("step"), flags.empty() ? 20 : 10)
        << "results that fit are kept";
  }
  EXPECT_THAT(Program(command("--steps 20 --resume")).wait().err, HasSubstr("resuming from step 10"));
}

TEST_F(ResumedRun, WritingAndReadingTakeLittleMemory) {
  const std::string flags = "--dim 256 --chains 65536 --precision float32 --measure-at 1 ";
  constexpr double state_bytes = 4.0 * 256 * 65536;
  const double plain = Program(command(flags + "--steps 1")).wait().peak_bytes;
  for (const char* steps : {"1", "2"}) {
    const Outcome outcome = Program(command(flags + "--resume --steps " + steps)).wait();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(outcome.peak_bytes, plain + state_bytes / 4);
  }
  EXPECT_GT(fs::file_size(out / "checkpoint.bin"), state_bytes);
}

TEST(KilledRun, EndsAsIfLeftAlone) {
  expect_kills_to_change_nothing(
      "run --potential power-mix --scheme baoab --preconditioner diagonal --set preconditioner.covariance=0.5 --dim 8 "
      "--precision float32 --chains 512 --steps 2000 --step-size 0.1 --backend cpu --threads 1 --metrics r2,mean_avg "
      "--save-samples "
      "--trajectory 3,100-109 --trajectory-every 400 --checkpoint-every 0 --measure-at 3 --resume --no-report --out ",
      {"metrics.csv", "samples.npy", "marginals.csv", "trajectory.npy"},
      [](const fs::path& killed, const fs::path& alone) {
        if (fs::exists(killed / "trajectory.npy")) {
          const std::string bytes = read_file(killed / "trajectory.npy");
          const std::size_t counted = std::stoul(bytes.substr(bytes.find('(') + 1)) * 11 * 8 * sizeof(float);
          EXPECT_TRUE(bytes.substr(128, counted) == read_file(alone / "trajectory.npy").substr(128, counted));
        }
        return fs::exists(killed / "checkpoint.bin");
      });
}

}  // namespace
}  // namespace mixula::test
