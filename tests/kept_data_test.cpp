// Results outlast a kill, a full disk, a closed stream and a longer run.
#include <gmock/gmock.h>

#include <csignal>
#include <sstream>
#include <thread>
#include <utility>

#include "support/program.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class KeptData : public testing::Test {
 protected:
  [[nodiscard]] std::string run(const std::string& flags) const {
    return "run --potential gaussian --dim 2 --chains 256 --step-size 0.1 --backend cpu --no-report --out " +
           out.string() + " " + flags;
  }

  /// A launcher that runs a line of shell, in which "$@" is the program.
  [[nodiscard]] std::string shell(const std::string& line) const {
    return "/bin/sh " + scratch.write("launcher", line).string();
  }

  static void kill_once_started(const std::string& command) {
    Program program(command);
    program.await_output();
    program.signal(SIGKILL);
    ASSERT_EQ(program.wait().status, -1);
  }

  template <class Test>
  static bool comes_true(const Test& test) {
    for (int tries = 0; tries < 1000 && !test(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return test();
  }

  Scratch scratch;
  fs::path out = scratch.path() / "out";
  std::string endless = "--steps 1000000000 --trajectory 0 --trajectory-every 100000 ";
};

TEST_F(KeptData, TimeAveragesStayAsARunGrowsWithOrWithoutACheckpoint) {
  for (const std::string kept : {"--no-checkpoint", "--checkpoint-every=inf"}) {
    fs::remove_all(out);
    std::string rows;
    for (const char* steps : {"100", "1000", "1500"}) {
      ASSERT_EQ(Program(run(kept + " --resume --metrics r2_avg --steps " + steps)).wait().status, 0);
      std::istringstream earlier(std::exchange(rows, read_file(out / "metrics.csv")));
      for (std::string row; std::getline(earlier, row);) EXPECT_THAT(rows, HasSubstr(row + '\n'));
      EXPECT_TRUE(read_csv(out / "metrics.csv").back().has("value"));
      EXPECT_THAT(read_file(out / "run.json"), HasSubstr("\"burn_in\": 50,"));
    }
  }
}

TEST_F(KeptData, AClosedStreamPutsNothingInTheFilesAndALostTableIsAFailure) {
  ASSERT_EQ(Program(run("--steps 10")).wait().status, 0);
  const std::string rows = read_file(out / "metrics.csv");
  for (const char* line : {"exec \"$@\" >&-", "exec \"$@\" <&- >&- 2>&-", "exec \"$@\" >/dev/full"}) {
    EXPECT_EQ(Program(run("--steps 10 --force"), shell(line)).wait().status, 0) << line;
    EXPECT_EQ(read_file(out / "metrics.csv"), rows) << line;
    EXPECT_EQ(Program("run --potential gaussian --dim 2 --steps 1 --step-size 0.1", shell(line)).wait().status, 1);
    EXPECT_EQ(Program("list", shell(line)).wait().status, 1);
  }
}

TEST_F(KeptData, AKilledRunsTrajectoryGivesWayOnlyToTheSameRun) {
  kill_once_started(run(endless));
  const std::string frames = read_file(out / "trajectory.npy");
  const std::string resumed = "--resume --steps 5 --trajectory 0 --trajectory-every 100000 ";
  EXPECT_THAT(Program(run(resumed + "--potential double-well")).wait().err, HasSubstr("already holds results"));
  EXPECT_THAT(Program(run("--resume --steps 5")).wait().err, HasSubstr("already holds results"));
  EXPECT_EQ(read_file(out / "trajectory.npy"), frames);
  EXPECT_EQ(Program(run(resumed)).wait().status, 0);
}

TEST_F(KeptData, AForcedRunThatIsKilledLeavesTheOldFilesWhole) {
  ASSERT_EQ(Program(run("--steps 5 --trajectory 0-3 --save-samples --checkpoint-every inf")).wait().status, 0);
  std::map<fs::path, std::string> before;
  for (const auto& entry : fs::directory_iterator(out)) before[entry.path()] = read_file(entry.path());
  kill_once_started(run(endless + "--force --seed 1"));
  for (const auto& [file, bytes] : before) EXPECT_TRUE(read_file(file) == bytes) << file;

  ASSERT_EQ(Program(run("--steps 7 --trajectory 0 --force --seed 1")).wait().status, 0);
  EXPECT_THAT(read_file(out / "trajectory.npy"), HasSubstr("(8, 1, 2)"));
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 4) << "metrics, marginals, the record and the trajectory";
}

TEST_F(KeptData, SamplesThatDoNotFitCostNoOtherFile) {
  const Outcome outcome =
      Program(run("--steps 3 --dim 500 --metrics r2 --save-samples"), shell("ulimit -f 100; exec \"$@\"")).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("samples.npy"));
  EXPECT_EQ(read_csv(out / "metrics.csv").back().whole("step"), 3);
  EXPECT_TRUE(fs::exists(out / "run.json") && fs::exists(out / "marginals.csv"));
  EXPECT_FALSE(fs::exists(out / "samples.npy"));
}

// The stand-in, like g++, leaves the work to a program of its own.
TEST_F(KeptData, ASlowCompilerIsToldOfAndEndsWithTheProgram) {
  const fs::path pid_file = scratch.path() / "pid";
  const fs::path compiler = scratch.write(
      "compiler", "#!/bin/sh\n[ \"$1\" = --version ] && exit\nsleep 60 &\necho $! > " + pid_file.string() + "\nwait\n");
  fs::permissions(compiler, fs::perms::owner_all);
  const Variable chosen("MIXULA_CXX", compiler);
  const fs::path log = scratch.path() / "log";
  Program program(run("--steps 1 --potential radial --set potential.energy=r^2"),
                  shell("exec \"$@\" 2> " + log.string()));
  ASSERT_TRUE(comes_true([&] { return fs::exists(pid_file) && read_file(log).contains("compiling the potential"); }));
  const fs::path program_of_child = fs::path("/proc") / std::to_string(std::stoi(read_file(pid_file))) / "exe";
  ASSERT_TRUE(fs::exists(program_of_child));
  program.signal(SIGTERM);
  EXPECT_EQ(program.wait().status, -1);
  EXPECT_TRUE(comes_true([&] { return !fs::exists(program_of_child); }));
}

TEST(PrintedTable, HasRoomForLongNamesDigitsForTheErrorAndEveryCoordinate) {
  const auto table_of = [](const std::string& flags) {
    return Program("run --potential gaussian --steps 0 --step-size 0.1 --backend cpu " + flags).wait().out;
  };
  EXPECT_THAT(table_of("--dim 2 --metrics covariance"), HasSubstr("time covariance[0][0]"));
  EXPECT_THAT(
      table_of("--dim 1 --metrics mean --init target --set potential.mean=2459000.52 --set potential.sigma=0.4"),
      testing::ContainsRegex("2459000\\.5[0-9]+ \\+-0\\.006"));
  EXPECT_THAT(table_of("--dim 34 --metrics mean"), HasSubstr("mean[33]"));
  EXPECT_THAT(Program("run --potential double-well --scheme mala --dim 100 --chains 64 --steps 20 --step-size 0.1 "
                      "--init point --set init.at=5 --metrics r2")
                  .wait()
                  .err,
              HasSubstr("nothing was accepted"));
}

}  // namespace
}  // namespace mixula::test
