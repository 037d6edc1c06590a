// The grid, its seeds, and the folder that keeps it.
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "io/csv_text.hpp"
#include "model/shuffle.hpp"
#include "support/backends.hpp"
#include "support/kills.hpp"
#include "support/program.hpp"
#include "support/sweeps.hpp"
#include "sweep/journal.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string small = "potential = 'double-well'\nchains = 128\nsteps = 20\nstep_size = 0.02\nmeasure_at = 3\n";

/// Runs the sweep into the folder, and returns how many replicates it found there.
std::int64_t kept_by(const Sweep& grid, const fs::path& out, bool force = false) {
  std::int64_t kept = -1;
  static_cast<void>(sweep(grid, {out, force, false, [&](const SweepProgress& progress) {
                                   kept = progress.kept;
                                   return true;
                                 }}));
  return kept;
}

using SweepOn = OnEachPlatform;

TEST_P(SweepOn, ACellIsTheRunThatItsSpecDescribes) {
  Sweep grid = sweep_from(::mixula::test::small + "replicates = 2\n[sweep]\ndim = [1, 3]\nscheme = ['ula', 'tamed']");
  grid.base = here(grid.base);
  const SweepResult result = sweep(grid);
  ASSERT_EQ(result.cells.size(), 4U);
  EXPECT_THAT(result.cells[1].labels, ElementsAre("1", "tamed"));
  std::set<std::uint64_t> seeds;
  for (const Cell& cell : result.cells) {
    for (const auto& [number, replicate] : cell.replicates) {
      seeds.insert(replicate.spec.seed);
      EXPECT_EQ(replicate.spec.backend, GetParam().backend);
      EXPECT_EQ(run(replicate.spec).measurements.back().estimates[0].value,
                replicate.measurements.back().estimates[0].value);
    }
  }
  EXPECT_EQ(seeds.size(), 8U);
}
MIXULA_ON_EACH_PLATFORM(SweepOn);

TEST(Sweep, ACellDependsOnNeitherTheOrderNorTheOtherCellsNorTheThreads) {
  std::mt19937 random(3);
  Sweep grid = sweep_from(small + "[sweep]\ndim = [1, 2, 5, 300]\nseed = [0, 1]\n'init.sigma' = [0.1, 0.5]");
  std::map<std::string, std::vector<std::optional<double>>> by_id;
  for (const Cell& cell : sweep(grid).cells) by_id[cell.id] = values_of(cell);
  for (int round = 0; round < 4; ++round) {
    model::shuffle(grid.axes, random);
    for (Axis& axis : grid.axes) model::shuffle(axis.values, random);
    if (std::vector<std::string>& values = grid.axes[0].values; values.size() > 1) values.pop_back();
    grid.base.threads = 1 + round;
    for (const Cell& cell : sweep(grid).cells) EXPECT_EQ(values_of(cell), by_id.at(cell.id));
  }
}

// Stored sweeps are found by these digests.
TEST(Sweep, IdsAndSeedsDoNotDrift) {
  const Cell cell = sweep(sweep_from(small + "dim = 2")).cells.at(0);
  EXPECT_EQ(cell.id, "6a552eae6dccc487");
  EXPECT_EQ(first_of(cell).spec.seed, 134800569492208U);
}

TEST(Sweep, TakesRulesTablesAndFlags) {
  const Sweep grid = sweep_from(R"(
    chains = 32
    steps = 1
    scheme = { name = "smoothed", mu = 0.1 }
    init = { name = "gaussian", relative_sigma = 0.5 }
    [sweep]
    dim = [2, 3]
    step_size = ["0.04 * d^-0.5", 0.01]
    potential = [{ name = "gaussian", sigma = 4 }, { name = "power-mix", exponents = [2.5, 3] }]
    scheme.name = ["zeroth-order", "ula"])",
                                {{"dim", "16"}, {"sweep.seed", "5,6"}});
  const SweepResult result = sweep(grid);
  EXPECT_THAT(result.keys, ElementsAre("step_size", "potential", "scheme.name", "seed"));
  EXPECT_THAT(result.cells.back().labels, ElementsAre("0.01", "power-mix exponents=2.5|3", "ula", "6"));
  const Spec& spec = first_of(result.cells.front()).spec;
  EXPECT_DOUBLE_EQ(spec.step_size, 0.01);
  EXPECT_EQ(spec.scheme.parameters.at("mu").values.at(0), 0.1);
  // The start has half of the target's sd of 4, so E r^2 = 16 * 4.
  const Estimate& r2 = first_of(result.cells.front()).measurements.front().estimates.front();
  EXPECT_NEAR(r2.value.value(), 64, 4.5 * r2.standard_error.value());
}

TEST(Sweep, ASweptNameTakesOnlyItsOwnParameters) {
  const SweepResult result = sweep(sweep_from(
      small + "dim = 2\n[sweep]\nscheme = ['ula', 'smoothed']\n'scheme.p' = [1, 4]", {{"scheme.mu", "0.01"}}));
  ASSERT_EQ(result.cells.size(), 3U);
  EXPECT_THAT(result.cells[0].labels, ElementsAre("ula", ""));
  EXPECT_EQ(first_of(result.cells[2]).spec.scheme.parameters.at("mu").values.at(0), 0.01);
}

TEST(Sweep, BadInputIsRefusedBeforeAnyWork) {
  const std::string with_dim = small + "dim = 2\n";
  const std::string tuned = "potential = 'gaussian'\ndim = 2\nmax_steps = 9\nbias_share = 0.5\n";
  for (const auto& [toml, message] : std::vector<std::pair<std::string, std::string>>{
           {small + "[sweep]\ndim = [2, -1]", "(in the cell dim = -1)"},
           {small + "[sweep]\ndims = [2]", "did you mean 'dim'"},
           {small + "[sweep]\ndim = []", "lists no values"},
           {small + "[sweep]\ndim = [2, 2.0]", "twice"},
           {with_dim + "[sweep]\n'scheme.mu' = [1]", "mu"},
           {with_dim + "[sweep]\nstep_size = ['0.1 / n']", "a formula in d"},
           {with_dim + "[sweep]\nstep_size = ['0.1 * r']", "d alone"},
           {with_dim + "[sweep]\nstep_size = ['1 - d']", "must be positive"},
           {with_dim + "replicates = 0", "replicates = 0"},
           {with_dim + "replicates = 1e6\n[sweep]\nseed = [1, 2]", "the limit"},
           {with_dim + "max_steps = 5", "max_steps = 5"},
           {with_dim + "bias_share = 0.5", "keep one"},
           {with_dim + "[convergence]\nmetric = 'r2'\nepsilon = 1", "must be one of"},
           {with_dim + "[convergence]\nepsilon = [0.1, 0]", "convergence.epsilon = 0"},
           {with_dim + "[convergence]\neps = 1", "did you mean 'epsilon'"},
           {tuned, "needs convergence.epsilon"},
           {tuned + "scheme = 'mala'\n[convergence]\nepsilon = 0.1", "no step bias"},
           {"dim = 2", "set potential, steps or max_steps, step_size or bias_share"}}) {
    const Scratch folder;
    EXPECT_THAT(refusal_of([&, toml = toml] { kept_by(sweep_from(toml), folder.path() / "out"); }), HasSubstr(message))
        << toml;
    EXPECT_FALSE(fs::exists(folder.path() / "out"));
  }
}

TEST(SweepFolder, OnlyWhatIsMissingIsRun) {
  const Scratch grown;
  const Scratch whole;
  EXPECT_EQ(kept_by(sweep_from(small + "[sweep]\ndim = [3]"), grown.path()), 0);
  const Sweep larger = sweep_from(small + "replicates = 2\n[sweep]\ndim = [2, 3]\nscheme = ['ula', 'tamed']");
  EXPECT_EQ(kept_by(larger, grown.path()), 1);
  EXPECT_EQ(kept_by(larger, grown.path()), 8);
  EXPECT_EQ(kept_by(larger, whole.path()), 0);
  EXPECT_EQ(read_file(grown.path() / "metrics.csv"), read_file(whole.path() / "metrics.csv"));
}

TEST(SweepFolder, OtherResultsAreKeptUnlessForced) {
  const Scratch out;
  kept_by(sweep_from(small + "[sweep]\ndim = [2, 3]"), out.path());
  const std::string before = read_file(out.path() / sweeping::journal_name);
  const Sweep other = sweep_from(small + "[sweep]\ndim = [3, 4]");
  EXPECT_THAT(refusal_of([&] { kept_by(other, out.path()); }), AllOf(HasSubstr("--force"), HasSubstr("another dim")));
  EXPECT_EQ(read_file(out.path() / sweeping::journal_name), before);
  EXPECT_EQ(kept_by(other, out.path(), true), 1);
  EXPECT_EQ(sweeping::read_journal(out.path()).size(), 2U);

  const Scratch taken;
  taken.write("steps.csv", "mine");
  EXPECT_THAT(refusal_of([&] { kept_by(other, taken.path()); }), HasSubstr("steps.csv"));
}

TEST(SweepFolder, ACellFollowsWhatItsFileHoldsAndNotWhereItIs) {
  const Scratch out;
  const auto from_file = [&](const std::string& name, const std::string& rows) {
    const std::string toml =
        "potential = 'gaussian'\ndim = 1\nchains = 2\nsteps = 1\nstep_size = 0.1\nbackend = 'cpu'\n"
        "[sweep]\ninit = [{ name = 'file', path = '" +
        name + "' }]";
    out.write(name, rows);
    return kept_by(load_sweep(out.write("spec.toml", toml)), out.path() / "out", true);
  };
  EXPECT_EQ(from_file("a.csv", "1\n2\n"), 0);
  EXPECT_EQ(from_file("b.csv", "1\n2\n"), 1);
  EXPECT_EQ(from_file("b.csv", "1\n3\n"), 0);
}

TEST(SweepFolder, AJournalCutAnywhereIsCompleted) {
  const Scratch out;
  // A point start makes the first KL infinite, which JSON lacks.
  const Sweep grid = sweep_from(small + "init = 'point'\n[sweep]\ndim = [1, 2, 3]");
  kept_by(grid, out.path());
  const std::string metrics = read_file(out.path() / "metrics.csv");
  EXPECT_THAT(metrics, HasSubstr("inf"));
  const fs::path journal = out.path() / sweeping::journal_name;
  std::mt19937 random(5);
  for (int round = 0; round < 10; ++round) {
    fs::resize_file(journal, round == 0 ? fs::file_size(journal) - 1 : random() % fs::file_size(journal));
    kept_by(grid, out.path());
    EXPECT_EQ(kept_by(grid, out.path()), 3);
    EXPECT_EQ(read_file(out.path() / "metrics.csv"), metrics);
  }
}

TEST(SweepFolder, NothingStaleIsLeftAndNoTableIsEmptied) {
  const Scratch out;
  const std::string saving = small + "save_samples = true\ndim = 2\n";
  kept_by(sweep_from(saving), out.path());
  kept_by(sweep_from(saving + "seed = 2"), out.path(), true);
  EXPECT_EQ(std::distance(fs::directory_iterator(out.path() / "samples"), {}), 1);

  const std::string metrics = read_file(out.path() / "metrics.csv");
  fs::rename(out.path() / sweeping::journal_name, out.path() / "aside");
  EXPECT_THAT(refusal_of([&] { static_cast<void>(write_report(out.path())); }), HasSubstr("cells.jsonl"));
  EXPECT_EQ(read_file(out.path() / "metrics.csv"), metrics);

  fs::rename(out.path() / "aside", out.path() / sweeping::journal_name);
  static_cast<void>(run(sweep_from(small + "dim = 2").base, {.out = out.path(), .force = true, .report = false}));
  EXPECT_FALSE(fs::exists(out.path() / "steps.csv"));
}

TEST(SweepFolder, OneSweepRunsInItAtATime) {
  const Scratch out;
  const Sweep grid = sweep_from(small + "dim = 2");
  std::string refusal;
  const SweepResult stopped = sweep(grid, {out.path(), false, false, [&](const SweepProgress&) {
                                             refusal = refusal_of([&] { kept_by(grid, out.path()); });
                                             return false;
                                           }});
  EXPECT_THAT(refusal, HasSubstr("another run or sweep"));
  EXPECT_TRUE(stopped.interrupted);
  EXPECT_EQ(kept_by(grid, out.path()), 0);
}

TEST(SweepCommand, WritesItsTablesAndReportAndRedrawsThem) {
  const Scratch folder;
  const std::string out = (folder.path() / "out").string();
  const std::string spec = folder.write("spec.toml", R"(
    potential = "double-well"
    backend = "cpu"
    chains = 2048
    max_steps = 4000
    [sweep]
    dim = [2, 4]
    step_size = [0.02, 0.9]
    [convergence]
    epsilon = [0.1])");
  const Outcome dry = Program("sweep " + spec + " --dry-run --out " + out).wait();
  EXPECT_THAT(dry.out, AllOf(HasSubstr("4 cells, 4 to run"), HasSubstr("kl 0.00")));
  EXPECT_FALSE(fs::exists(out));

  const Outcome done = Program("sweep " + spec + " --no-report --set init.sigma=0.1 --out " + out).wait();
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.err, HasSubstr("chains diverged"));
  std::vector<std::string> statuses;
  io::read_csv(out + "/steps.csv", [&](const io::CsvRow& row) { statuses.push_back(row.text("status")); });
  EXPECT_THAT(statuses, ElementsAre("ok", "diverged", "ok", "diverged"));
  EXPECT_TRUE(
      read_file(out + "/metrics.csv")
          .starts_with("step,time,metric,value,stderr,floor,kind,method,diverged,cell,replicate,dim,step_size\n"));

  const std::string fits = read_file(out + "/fits.csv");
  fs::remove(out + "/fits.csv");
  static_cast<void>(write_report(out));
  EXPECT_EQ(read_file(out + "/fits.csv"), fits);
  EXPECT_THAT(read_file(out + "/report.html"), AllOf(HasSubstr("K against d"), HasSubstr("Throughput")));
  EXPECT_THAT(read_file(out + "/figures/curves-kl.csv"), HasSubstr("exact law"));
  EXPECT_THAT(Program("run " + spec).wait().err, HasSubstr("mixula sweep"));
}

TEST(SweepCommand, AKilledSweepEndsAsIfLeftAlone) {
  expect_kills_to_change_nothing(
      "sweep --potential gaussian --set sweep.dim=[2,4,8] --chains 256 --steps 200 --step-size 0.1 --backend cpu "
      "--metrics r2,kl --measure-at 6 --replicates 8 --save-samples --no-report --out ",
      {"metrics.csv"}, [](const fs::path& killed, const fs::path& alone) {
        const std::size_t kept = sweeping::read_journal(killed).size();
        std::size_t samples = 0;
        for (const auto& entry : fs::directory_iterator(alone / "samples")) {
          const fs::path twin = killed / "samples" / entry.path().filename();
          samples += fs::exists(twin) && read_file(twin) == read_file(entry.path()) ? 1 : 0;
        }
        EXPECT_GE(samples, kept) << "a replicate that is kept has its samples";
        return kept > 0;
      });
}

TEST(SweepCommand, AnInterruptedSweepEndsAsIfLeftAlone) {
  const Scratch folder;
  const std::string command =
      "sweep --potential gaussian --dim 8 --chains 512 --steps 400 --step-size 0.1 --backend cpu "
      "--replicates 60 --no-report --out ";
  const fs::path killed = folder.path() / "killed";
  Program program(command + killed.string());
  while (sweeping::read_journal(killed).empty()) std::this_thread::yield();
  program.signal(SIGINT);
  program.wait();
  ASSERT_EQ(Program(command + killed.string()).wait().status, 0);
  ASSERT_EQ(Program(command + (folder.path() / "alone").string()).wait().status, 0);
  EXPECT_EQ(read_file(killed / "metrics.csv"), read_file(folder.path() / "alone/metrics.csv"));
}

}  // namespace
}  // namespace mixula::test
