// What 0.1.0 stored must open, resume and grow.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "io/table.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

fs::path released(const std::string& name) { return test_data().parent_path() / "released/0.1.0" / name; }

class Released : public testing::Test {
 protected:
  [[nodiscard]] fs::path copy_of(const std::string& name) const {
    fs::copy(released(name), scratch.path() / name, fs::copy_options::recursive);
    return scratch.path() / name;
  }

  static void expect_success(const std::string& arguments) {
    const Outcome outcome = Program(arguments).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  Scratch scratch;
};

TEST_F(Released, EveryFolderGetsItsReport) {
  for (const char* name : {"baoab", "mala", "sweep"}) {
    const fs::path folder = copy_of(name);
    expect_success("report " + folder.string());
    EXPECT_THAT(read_file(folder / "report.html"), HasSubstr("<svg")) << name;
    EXPECT_EQ(read_file(folder / "metrics.csv"), read_file(released(name) / "metrics.csv")) << name;
  }
}

TEST_F(Released, ARunGoesOnFromItsCheckpointAndKeepsEveryRow) {
  for (const std::string name : {"baoab", "mala"}) {
    const fs::path folder = copy_of(name);
    expect_success("run " + released(name + ".toml").string() + " --resume --steps 80 --out " + folder.string());
    EXPECT_THAT(read_file(folder / "metrics.csv"), StartsWith(read_file(released(name) / "metrics.csv")));
    EXPECT_EQ(read_csv(folder / "metrics.csv").back().whole("step"), 80);
    // Forty float32 steps, each of which rounds a state of size up to 4 by a few of its last places.
    EXPECT_THAT(io::read_table(folder / "samples.npy").values,
                testing::Pointwise(testing::DoubleNear(40 * 16 * 0x1p-23),
                                   io::read_table(released(name + "-at-80.npy")).values));
  }
}

TEST_F(Released, ASweepRepeatsNothingAndGrows) {
  const fs::path folder = copy_of("sweep");
  const std::string stored = read_file(folder / "cells.jsonl");
  const std::string command = "sweep " + released("sweep.toml").string() + " --out " + folder.string();
  expect_success(command);
  EXPECT_EQ(read_file(folder / "cells.jsonl"), stored);
  // Numbers are written as they were, to the byte.
  EXPECT_EQ(read_file(folder / "metrics.csv"), read_file(released("sweep") / "metrics.csv"));

  expect_success(command + " --set sweep.dim=[2,5,8] --set replicates=2");
  const std::string grown = read_file(folder / "cells.jsonl");
  EXPECT_THAT(grown, StartsWith(stored));
  EXPECT_EQ(std::ranges::count(grown, '\n'), 3 * 2 * 2);
}

// Under a learnt preconditioner, 0.1.0 began warm whatever the start.
TEST_F(Released, AStartThatWasWarmedIsNotJoinedToOneThatIsNot) {
  const std::string job =
      " --potential gaussian --dim 2 --chains 256 --preconditioner diagonal --step-size 0.01 "
      "--metrics r2 --no-report --set init.mean=50 --out ";
  const auto as_if_of_010 = [](const fs::path& file) {
    std::string text = read_file(file);
    text.replace(text.find(version()), version().size(), "0.1.0");
    std::ofstream(file) << text;
  };
  const fs::path run = scratch.path() / "run";
  expect_success("run --steps 2" + job + run.string());
  as_if_of_010(run / "run.json");
  expect_success("run --steps 3 --resume" + job + run.string());
  EXPECT_LT(read_csv(run / "metrics.csv").back().number("value"), 3) << "the target has 2, and the start 5000";

  const fs::path sweep = scratch.path() / "sweep";
  const std::string command = "sweep --steps 2 --set sweep.seed=[1]" + job + sweep.string();
  expect_success(command);
  as_if_of_010(sweep / "cells.jsonl");
  EXPECT_THAT(Program(command + " --replicates 2").wait().err, HasSubstr("has another init"));
}

// std::format would write 1e-04, and so change the names of rows and the seeds of a sweep's cells.
TEST(StoredText, SmallNumbersAreWrittenAsIn010) {
  EXPECT_EQ(to_text(Parameter(0.0001)), "0.0001");
  Ensemble ensemble({.potential = {"gaussian"}, .dim = 1, .step_size = 0.1, .quantiles = {0.0001}});
  EXPECT_EQ(ensemble.measure({"quantiles"}).front().metric, "quantile_0.0001[0]");
}

}  // namespace
}  // namespace mixula::test
