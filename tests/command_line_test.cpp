#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "io/npy.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class WithFolder {
 protected:
  [[nodiscard]] std::string command(const std::string& flags) const {
    return "run --potential power-mix --dim 3 --chains 200 --steps 20 --step-size 0.01 --no-report --out " +
           out.string() + " " + flags;
  }
  [[nodiscard]] Outcome run(const std::string& flags) const { return Program(command(flags)).wait(); }
  [[nodiscard]] nlohmann::json record() const { return nlohmann::json::parse(read_file(out / "run.json")); }

  Scratch scratch;
  fs::path out = scratch.path() / "results";
};

class Run : public OnEachPlatform, protected WithFolder {
 protected:
  [[nodiscard]] static std::string platform_flags() {
    return " --backend " + std::string(name_of(GetParam().backend)) + " --precision " +
           std::string(name_of(GetParam().precision));
  }
};

TEST_P(Run, WritesWhatTheLibraryComputes) {
  const Outcome outcome = run("--seed 3 --measure-at 0,5 --metrics mean,kl --save-samples" + platform_flags());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("mean[2]"), HasSubstr("floor")));
  EXPECT_THAT(outcome.err, Not(HasSubstr("\r"))) << "a progress bar belongs on a terminal";

  Ensemble ensemble(here({.potential = {"power-mix"}, .dim = 3, .chains = 200, .step_size = 0.01, .seed = 3}));
  ensemble.advance(20);
  EXPECT_THAT(read_file(out / "metrics.csv"),
              testing::StartsWith("step,time,metric,value,stderr,floor,kind,method,diverged\n"));
  const std::vector<CsvRow> rows = read_csv(out / "metrics.csv");
  ASSERT_EQ(rows.size(), 12);
  EXPECT_FALSE(rows.front().has("floor"));
  EXPECT_EQ(rows.back().number("time"), 0.2);
  EXPECT_EQ(rows.back().number("value"), measured(ensemble, "kl").value);
  EXPECT_EQ(rows.back().text("kind"), "exact");

  io::NpyReader samples(out / "samples.npy");
  EXPECT_EQ(samples.columns(), 3);
  EXPECT_EQ(samples.read_rows(0, samples.rows(), 1e9), ensemble.states());

  const nlohmann::json json = record();
  EXPECT_EQ(json["format_version"], 1);
  EXPECT_EQ(json["backend"], name_of(GetParam().backend));
  EXPECT_EQ(json["spec"]["measure_at"], nlohmann::json({0, 5, 20}));
  EXPECT_EQ(json["spec"]["init"]["sigma"], ensemble.spec().init.parameters.at("sigma").values[0]);
  EXPECT_GT(json["seconds_advancing"], 0);
  EXPECT_GT(json["seconds_measuring"], 0);
}

TEST_P(Run, DivergenceExitsThreeWithTheFilesWritten) {
  const Outcome outcome = run(
      "--dim 1 --step-size 0.1 --set potential.exponents=4 --set potential.weights=0.25 --init point --set init.at=6" +
      platform_flags());
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("200 of 200 chains diverged, the first at step 1"), HasSubstr("--scheme tamed")));
  const CsvRow last = read_csv(out / "metrics.csv").back();
  EXPECT_EQ(last.whole("step"), 20);
  EXPECT_EQ(last.whole("diverged"), 200);
  EXPECT_FALSE(last.has("value"));
  EXPECT_EQ(record()["first_diverged_step"], 1);
}

MIXULA_ON_EACH_PLATFORM(Run);

class CommandLine : public testing::Test, protected WithFolder {};

TEST_F(CommandLine, BadInputExitsTwoBeforeAnyWork) {
  for (const auto& [flags, message] :
       {std::pair{"--dim 0", "dim = 0"}, std::pair{"--step-size -0.5", "step_size = -0.5"},
        std::pair{"--stepsize 1", "did you mean '--step-size'"}, std::pair{"--sigma 1", "--set potential.sigma="},
        std::pair{"--set dim", "KEY=VALUE"}, std::pair{"--chains 1e12", "GB"},
        std::pair{"--reference absent.npy", "absent.npy"}, std::pair{"absent.toml", "absent.toml"}}) {
    const Outcome outcome = run(flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
    EXPECT_FALSE(fs::exists(out));
  }
}

TEST_F(CommandLine, AskingForAnAbsentGpuSaysWhatToDo) {
  const Variable hidden("CUDA_VISIBLE_DEVICES", "");
  const Outcome outcome = run("--backend cuda");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("backend = cpu"));
}

TEST_F(CommandLine, ResultsAreReplacedOnlyByForce) {
  ASSERT_EQ(run("--save-samples=true").status, 0);
  const std::string before = read_file(out / "metrics.csv");
  EXPECT_THAT(run("--seed 1").err, HasSubstr("--force"));
  EXPECT_EQ(run("--force --dim 0").status, 2);
  EXPECT_EQ(run("--force --reference " + (out / "samples.npy").string()).status, 2);
  EXPECT_EQ(read_file(out / "metrics.csv"), before);
  EXPECT_TRUE(fs::exists(out / "samples.npy"));

  EXPECT_EQ(run("--seed 1 --force").status, 0);
  EXPECT_NE(read_file(out / "metrics.csv"), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 3) << "the old samples are not this run's";
}

TEST_F(CommandLine, AnInterruptedRunKeepsWhatItHas) {
  Program program(command("--steps 1e12 --backend cpu --save-samples"));
  program.await_output();
  program.signal(SIGINT);
  EXPECT_EQ(program.wait().status, 1);
  EXPECT_EQ(record()["interrupted"], true);
  EXPECT_EQ(read_csv(out / "metrics.csv").back().whole("step"), record()["steps_taken"]);
  EXPECT_TRUE(fs::exists(out / "samples.npy"));
}

TEST_F(CommandLine, ListNamesEverything) {
  const Outcome outcome = Program("list").wait();
  EXPECT_EQ(outcome.status, 0);
  for (const char* name : {"gen-gaussian", "tamed-coordinate", "target", "sliced_w2", "step_decay"}) {
    EXPECT_THAT(outcome.out, HasSubstr(name));
  }
}

}  // namespace
}  // namespace mixula::test
