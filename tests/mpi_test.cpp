// The program under mpirun, with all ranks on this host.
#include <gmock/gmock.h>

#include <csignal>

#include "io/result_files.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string mpirun(int ranks) {
  return "mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet --timeout 300 --host localhost "
         "--mca plm isolated --mca pml ob1 --mca btl self,vader -n " +
         std::to_string(ranks);
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class UnderMpi : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(Program::file().parent_path() / "../lib/mixula/mixula_mpi.so")) GTEST_SKIP() << "built without MPI";
  }

  [[nodiscard]] fs::path out(int ranks) const { return folder.path() / std::to_string(ranks); }

  /// Returns what the last run printed.
  [[nodiscard]] std::string expect_same_run(const std::string& backend, const std::vector<int>& counts) const {
    const std::string command =
        "run --potential banana --dim 3 --chains 301 --steps 20 --step-size 0.05 --measure-at 2 "
        "--precision float64 --save-samples true --no-report --backend " +
        backend + " --out ";
    const Outcome alone = Program(command + out(0).string()).wait();
    EXPECT_EQ(alone.status, 0) << alone.err;
    const std::vector<CsvRow> expected = read_csv(out(0) / "metrics.csv");
    Outcome shared{};
    for (const int ranks : counts) {
      shared = Program(command + out(ranks).string(), mpirun(ranks)).wait();
      EXPECT_EQ(shared.status, 0) << shared.err;
      EXPECT_EQ(occurrences(shared.out, "\n"), occurrences(alone.out, "\n"));
      EXPECT_EQ(occurrences(shared.err, "results are in"), 1U);
      EXPECT_TRUE(read_file(out(ranks) / "samples.npy") == read_file(out(0) / "samples.npy"));
      const std::vector<CsvRow> found = read_csv(out(ranks) / "metrics.csv");
      for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_NEAR(found.at(i).number("value"), expected[i].number("value"), 1e-8 * expected[i].number("stderr"));
      }
    }
    return shared.out;
  }

  void expect_same_sweep(const std::string& backend, const std::vector<int>& counts) const {
    const std::string command =
        "sweep --potential gaussian --set sweep.dim=1,2 --replicates 4 --chains 128 --steps 20 "
        "--measure-at 2 --step-size 0.1 --no-report --backend " +
        backend + " --out ";
    const Outcome alone = Program(command + out(0).string()).wait();
    ASSERT_EQ(alone.status, 0) << alone.err;
    for (const int ranks : counts) {
      const Outcome shared = Program(command + out(ranks).string(), mpirun(ranks)).wait();
      EXPECT_EQ(shared.status, 0) << shared.err;
      EXPECT_EQ(occurrences(shared.out, "\n"), occurrences(alone.out, "\n"));
      EXPECT_EQ(read_file(out(ranks) / "metrics.csv"), read_file(out(0) / "metrics.csv"));
    }
  }

  Scratch folder;
};

TEST_F(UnderMpi, ARunGivesTheEstimatesOfOneProcess) {
  EXPECT_THAT(expect_same_run("cpu", {1, 2, 3}), HasSubstr("3 ranks on 1 host"));
}

TEST_F(UnderMpi, ASweepGivesTheTablesOfOneProcess) { expect_same_sweep("cpu", {2, 3}); }

TEST_F(UnderMpi, OneRanksRefusalEndsTheJobWithItsMessage) {
  const std::string command = "run --potential gaussian --dim 2 --steps 10 --backend cpu --step-size ";
  const Outcome outcome =
      Program(command + "-1", mpirun(2) + ' ' + Program::file().string() + ' ' + command + "0.1 : -n 1").wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(occurrences(outcome.err, "mixula: "), 1U);
  EXPECT_THAT(outcome.err, HasSubstr("mixula: rank 2: step_size = -1"));
}

TEST_F(UnderMpi, ASignalToTheLauncherLeavesACheckpoint) {
  const std::string command =
      "run --potential gaussian --dim 2 --chains 64 --step-size 0.1 --backend cpu --no-report "
      "--steps 1000000000 --out " +
      out(2).string();
  Program job(command, mpirun(2) + " --mca odls_base_sigkill_timeout 2");
  job.await_output();
  job.signal(SIGTERM);
  job.wait();
  EXPECT_TRUE(fs::exists(out(2) / io::checkpoint_name));
  EXPECT_THAT(read_file(out(2) / "run.json"), HasSubstr(R"("interrupted": true)"));
}

class UnderMpiOnCuda : public UnderMpi {
 protected:
  void SetUp() override {
    need_gpu();
    UnderMpi::SetUp();
  }

  Variable emulated_devices{"PTXRUN_DEVICES", "3"};
};

TEST_F(UnderMpiOnCuda, ARunGivesTheEstimatesOfOneProcess) {
  const bool is_emulated = std::getenv("PTXRUN") != nullptr;
  EXPECT_THAT(expect_same_run("cuda", {2, 3}), HasSubstr(is_emulated ? "3 ranks on 3 GPUs" : "3 ranks on "));
}

TEST_F(UnderMpiOnCuda, ASweepGivesTheTablesOfOneProcess) { expect_same_sweep("cuda", {3}); }

}  // namespace
}  // namespace mixula::test
