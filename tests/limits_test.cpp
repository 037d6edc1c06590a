// What docs/limits.md promises.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <numeric>

#include "formula/formula.hpp"
#include "input/host_memory.hpp"
#include "io/csv_text.hpp"
#include "io/npy.hpp"
#include "io/table.hpp"
#include "support/backends.hpp"
#include "support/program.hpp"
#include "support/sweeps.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string copies_of(std::string_view text, int count) {
  return fmt::format("{}", fmt::join(std::vector(count, text), ""));
}

/// On made-up files, of a machine with 8192 bytes available.
class ControlGroups : public testing::Test {
 protected:
  void put(const std::string& name, const std::string& text) const {
    create_directories((root.path() / name).parent_path());
    root.write(name, text);
  }

  [[nodiscard]] double left() const {
    put("proc/meminfo", "MemTotal: 16 kB\nMemFree: 1 kB\nMemAvailable: 8 kB\n");
    return HostMemory(root.path()).free_bytes();
  }

  Scratch root;
};

TEST_F(ControlGroups, TheTightestOfNestedGroupsCountsLessWhatItUses) {
  EXPECT_EQ(left(), 8192);
  put("proc/self/mountinfo",
      "20 1 8:1 / / rw - ext4 /dev/sda rw\n30 20 0:26 / /groups rw shared:4 - cgroup2 none rw\n");
  put("proc/self/cgroup", "0::/slurm/job 7/task\n");
  put("groups/slurm/job 7/task/memory.max", "max\n");
  put("groups/other/memory.max", "1\n");
  EXPECT_EQ(left(), 8192);
  put("groups/slurm/job 7/memory.max", "5000\n");
  put("groups/slurm/job 7/memory.current", "4000\n");
  put("groups/slurm/job 7/memory.stat", "anon 900\nfile 3100\nshmem 100\ninactive_file 2000\nactive_file 1000\n");
  EXPECT_EQ(left(), 4000);
  put("groups/slurm/memory.max", "7000\n");
  put("groups/slurm/memory.stat", "inactive_file 0\n");
  put("groups/slurm/memory.current", "6500\n");
  EXPECT_EQ(left(), 500);
  put("groups/slurm/memory.current", "7100\n");
  EXPECT_EQ(left(), 0);
}

TEST_F(ControlGroups, Version1IsFoundAmongOtherControllers) {
  put("proc/self/mountinfo",
      "31 20 0:27 / /groups/cpu rw - cgroup cgroup rw,cpu\n32 20 0:28 / /groups/both rw - cgroup cgroup "
      "rw,pids,memory\n"
      "33 20 0:29 / /groups/unified rw - cgroup2 cgroup2 rw\n");
  put("proc/self/cgroup", "5:cpu:/other\n4:pids,memory:/jobs/7\n0::/\n");
  put("groups/both/other/memory.limit_in_bytes", "1\n");
  put("groups/both/jobs/7/memory.limit_in_bytes", "9223372036854771712\n");
  put("groups/both/jobs/memory.limit_in_bytes", "5000\n");
  put("groups/both/jobs/memory.usage_in_bytes", "4000\n");
  put("groups/both/jobs/memory.stat", "inactive_file 7\ntotal_inactive_file 2000\ntotal_active_file 500\n");
  EXPECT_EQ(left(), 3500);
  put("groups/both/jobs/memory.kmem.usage_in_bytes", "300\n");
  EXPECT_EQ(left(), 3800);
}

TEST_F(ControlGroups, AContainerSeesItsOwnGroupAtTheTopOfTheMount) {
  put("proc/self/mountinfo", "32 20 0:28 /docker/abc /groups ro - cgroup cgroup rw,memory\n");
  put("groups/memory.limit_in_bytes", "3000\n");
  put("groups/inner/memory.limit_in_bytes", "2000\n");
  for (const auto& [group, bytes] : {std::pair{"/docker/abc", 3000}, {"/docker/abc/inner", 2000}, {"/inner", 3000}}) {
    put("proc/self/cgroup", fmt::format("4:memory:{}\n", group));
    EXPECT_EQ(left(), bytes) << group;
  }
}

/// The program with 150 MB to allocate.
class ShortOfMemory : public testing::Test {
 protected:
  static void expect_refusal(const std::string& arguments, std::string_view need) {
    const Variable threads("OMP_NUM_THREADS", "1");
    const Outcome outcome = Program(arguments + " --backend cpu", "prlimit --data=150000000").wait();
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(need), HasSubstr(" GB free")));
  }

  Scratch folder;
  std::string one_step = "run --steps 1 --step-size 0.01 --metrics r2 ";
};

TEST_F(ShortOfMemory, ARunIsRefusedWithTheSizeThatItNeeds) {
  expect_refusal(one_step + "--potential gaussian --dim 1000 --chains 1000000", "4 GB of memory for the states");
  expect_refusal(one_step + "--potential mixture --set potential.centres=1,2,3,4,5,6 --dim 10000000 --chains 1",
                 "potential.centres needs 1.68 GB");
  expect_refusal("run --steps 1 --step-size 0.01 --potential gaussian --dim 2000 --chains 8 --metrics bures",
                 "GB to measure them");
}

// The size follows the width of the processor's vectors.
TEST_F(ShortOfMemory, ASurveyTakesNoMoreThanItIsRefusedFor) {
  const std::string job = one_step + "--potential funnel --dim 300000 --chains 1 --threads 1 --backend cpu";
  const std::string refusal = Program(job, "prlimit --data=150000000").wait().err;
  const std::string_view lead = "mixula: surveying this potential needs ";
  ASSERT_TRUE(refusal.starts_with(lead)) << refusal;
  const double announced = 1e9 * std::stod(refusal.substr(lead.size()));
  const Outcome outcome = Program(job).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(outcome.peak_bytes, announced);
  EXPECT_GT(outcome.peak_bytes, announced / 3);
}

TEST_F(ShortOfMemory, SoAreFiles) {
  const std::string row = copies_of("1,", 99) + "0\n";
  const std::string header = copies_of("a,", 99) + "y\n";
  const std::string large = folder.write("large.csv", header + copies_of(row, 200'000));
  expect_refusal(fmt::format("compare {0} {0}", large), "reading 200000 rows of 100 columns needs 0.16 GB");
  const std::string line = folder.write("line.csv", copies_of(copies_of("1,", 1000), 2000));
  expect_refusal(fmt::format("compare {0} {0}", line), "one of its lines needs 0.192 GB");
  expect_refusal(one_step + "--potential regression --set potential.family=linear --set potential.response=y " +
                     "--set potential.data=" + folder.write("data.csv", header + copies_of(row, 50'000)).string(),
                 "a regression on 50000 rows of 99 predictors needs 0.162 GB");
  const std::string rows = copies_of(fmt::format("[{}],", row), 10'000);
  const std::string spec = folder.write("dense.toml", fmt::format("potential.covariance = [{}]", rows));
  expect_refusal(one_step + spec, "dense.toml needs 0.16 GB");
}

TEST(Limits, AKeyOfVeryManyPartsIsRefused) {
  const Scratch folder;
  const std::string deep = copies_of("a.", 100'000) + "a = 1";
  const Outcome outcome = Program("run " + folder.write("deep.toml", deep).string()).wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("a key has over 1000 parts"));
}

TEST(Limits, AnArrayOrASpecIsJudgedByItsSizeBeforeItIsRead) {
  if (free_host_bytes() > 2e12) GTEST_SKIP() << "this machine could hold the array";
  const Scratch folder;
  const std::string header = io::npy_header(1'000'000'000, 250, sizeof(float));
  const std::filesystem::path sparse = folder.write("huge.npy", header);
  resize_file(sparse, header.size() + 1'000'000'000'000);
  EXPECT_THAT(refusal_of([&] { return io::read_table(sparse); }), AllOf(HasSubstr("huge.npy"), HasSubstr("2e+03 GB")));
  EXPECT_THAT(refusal_of([&] { return load_spec(sparse); }), HasSubstr("it has 1000000 MB, and the limit is 256 MB"));
}

TEST(Limits, ASweepThatCannotFitIsRefusedBeforeAnyCellIsRun) {
  const std::string common = "potential = 'gaussian'\nstep_size = 0.01\nsteps = 20\ndim = 1e6\n";
  EXPECT_THAT(refusal_of([&] { return sweep(sweep_from(common + "metrics = 'mean'\nreplicates = 1e6")); }),
              HasSubstr("holding the sweep's results needs 5.12e+06 GB"));
  // Both have the same number of updates, and the larger is tried first.
  const Sweep uneven = sweep_from(common + "metrics = []\nchains = 1e9\nsweep.precision = ['float32', 'float64']");
  EXPECT_THAT(refusal_of([&] { return sweep(uneven); }), HasSubstr("the run needs 8e+06 GB"));
}

// Each of these once took time as the square of its length, or overflowed the stack.
TEST(Limits, LongNamesRowsAndListsAreRead) {
  const Scratch folder;
  const io::Table quoted =
      io::read_table(folder.write("a.csv", '"' + copies_of("\"\"", 100'000) + "\",b\n1.5,2\n3.5,4\n"));
  EXPECT_EQ(quoted.names.at(0), std::string(100'000, '"'));
  const std::string missing = copies_of("1.5 " + copies_of("#N/A ", 20'000) + "\n", 2);
  EXPECT_EQ(io::read_table(folder.write("b.txt", missing), {.columns = {"0"}}).rows, 2);
  const Setting nested{"measure_at", std::string(50'000, '[') + std::string(50'000, ']')};
  EXPECT_THAT(refusal_of([&] { return load_spec({}, {nested}); }), HasSubstr("must be a whole number"));
}

TEST(ResultTable, IsReadAgainAfterAnEditorHasSavedIt) {
  const Scratch folder;
  const auto steps_in = [&](const std::string& text) {
    std::vector<std::int64_t> steps;
    io::read_csv(folder.write("a.csv", text), [&](const io::CsvRow& row) { steps.push_back(row.whole("step")); });
    return steps;
  };
  for (const char* text : {"step,a\r1,\r2,\r", "\xEF\xBB\xBFstep,a\r\n1,\r\n2,", "step,a\n1,\n\n2,\n\n"}) {
    EXPECT_THAT(steps_in(text), testing::ElementsAre(1, 2)) << text;
  }
  EXPECT_THAT(refusal_of([&] { return steps_in(""); }), HasSubstr("it is empty"));
}

class LongFormula : public OnEachPlatform {
 protected:
  /// At one point. Each of a few hundred terms is rounded a few times.
  void expect_values(const Component& potential, const std::vector<double>& at,
                     const std::array<double, 3>& exact) const {
    Ensemble ensemble(here({.potential = potential,
                            .init = {"point", {{"at", at}}},
                            .dim = std::ssize(at),
                            .chains = 70,
                            .step_size = 1e-4,
                            .metrics = {}}));
    const std::vector<Estimate> found = ensemble.measure({"energy", "grad_norm2", "virial"});
    for (std::size_t i = 0; i < exact.size(); ++i)
      EXPECT_NEAR(Figures(found[i]).value / exact[i], 1, 1e3 * epsilon()) << i;
  }
};

TEST_P(LongFormula, GivesTheInterpretersValuesThoughTheHostCompilesItInParts) {
  // The last coordinate's derivative is a constant.
  const std::string text = "x[3] + sum(j, 1, 60, log1p((x[0] - j*x[1]/a)^2) + (x[2] - j/60)^2)";
  const formula::Formula formula(text, formula::Variable::vector, 4, {{"a", {30}}});
  ASSERT_THAT(formula.code(), HasSubstr("gradient_256(kept);"));
  const std::vector<double> at{2.3, -0.7, 1.9, 0.4};
  std::vector<double> gradient(4);
  const double energy = formula.energy_and_gradient(at, gradient);
  expect_values({"formula", {{"energy", text}, {"a", 30}}}, at,
                {energy, std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0),
                 std::inner_product(at.begin(), at.end(), gradient.begin(), 0.0)});

  const std::string profile = "r^2 + sum(j, 1, 64, log1p(r^2/j))";
  const formula::Formula radial(profile, formula::Variable::radius, 2, {});
  ASSERT_THAT(radial.code(), HasSubstr("slope_256(kept);"));
  const double slope = radial.derivative(5.0);
  expect_values({"radial", {{"energy", profile}}}, {3, 4}, {radial.energy(5.0), slope * slope, 5 * slope});
}

INSTANTIATE_TEST_SUITE_P(, LongFormula,
                         testing::Values(Platform{Backend::cpu, Precision::float64},
                                         Platform{Backend::cuda, Precision::float64}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mixula::test
