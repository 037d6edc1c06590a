// A sweep's statuses claim no more than its estimates know.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "io/csv_text.hpp"
#include "support/program.hpp"
#include "support/random.hpp"
#include "support/sweeps.hpp"
#include "sweep/analysis.hpp"
#include "sweep/curve.hpp"
#include "sweep/journal.hpp"
#include "sweep/summary.hpp"
#include "sweep/sweep_page.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> column_in(const std::filesystem::path& file, const char* name) {
  std::vector<std::string> fields;
  io::read_csv(file, [&](const io::CsvRow& row) { fields.push_back(row.text(name)); });
  return fields;
}

// The recursion of this autoregression's covariance gives K = 548 at d = 128.
TEST(Verdict, KFromALowerBoundIsAtLeastAndItsSlopeIsNoExponent) {
  const Scratch folder;
  const std::string spec = folder.write("spec.toml", R"toml(
    potential = { name = "formula", energy = "x[0]^2/2 + sum(j, 1, d-1, (x[j] - a*x[j-1])^2)/(2*(1-a^2))", a = 0.6 }
    backend = "cpu"
    metrics = "kl"
    chains = 1024
    step_size = 0.005
    max_steps = 20000
    sweep.dim = [8, 128]
    convergence.epsilon = [0.1, 1e6])toml");
  const std::filesystem::path out = folder.path() / "out";
  const Outcome done = Program("sweep " + spec + " --out " + out.string()).wait();
  EXPECT_THAT(column_in(out / "steps.csv", "status"), AllOf(testing::SizeIs(4), Each("at_least")));
  EXPECT_THAT(column_in(out / "steps.csv", "high"), Each(""));
  EXPECT_LE(std::stoi(column_in(out / "steps.csv", "low").at(2)), 548);
  EXPECT_EQ(column_in(out / "steps.csv", "steps").at(1), "0");
  EXPECT_THAT(column_in(out / "fits.csv", "kind"), Each("lower_bound"));
  EXPECT_NE(column_in(out / "fits.csv", "exponent").at(0), "");
  for (const std::string& text : {done.out, read_file(out / "report.html")})
    EXPECT_THAT(text,
                AllOf(HasSubstr("slope of the bound"), HasSubstr(" or more"), Not(HasSubstr("Fitted exponents"))));
}

// KL falls to 0.1 once 28% of the chains have crossed, which takes about 25,000 steps.
TEST(Verdict, ChainsBehindABarrierAreFoundFromAFile) {
  const Scratch folder;
  std::mt19937 random(4);
  std::string rows;
  for (int i = 0; i < 4096; ++i) {
    const double centre = random() % 2 == 0 ? 4 : -4;
    const double along = centre + draw_normal(random);
    rows += fmt::format("{},{}\n", along, draw_normal(random));
  }
  const std::string toml = R"(
    potential = { name = "formula", energy = "-logsumexp(-(x[0]-m)^2/2, -(x[0]+m)^2/2) + x[1]^2/2", m = 4.0 }
    init = { name = "gaussian", mean = [4, 0] }
    chains = 2048
    step_size = 0.05
    convergence.epsilon = 0.1
  )";
  const auto after = [&](const char* key, const char* steps) {
    return sweep(sweep_from(toml, {{"reference", folder.write("two-modes.csv", rows)}, {key, steps}})).steps.at(0);
  };
  const StepsNeeded cut = after("steps", "300");
  EXPECT_EQ(cut.status, Status::censored);
  EXPECT_THAT(cut.note, HasSubstr("stuck"));
  const StepsNeeded whole = after("max_steps", "100000");
  ASSERT_EQ(whole.status, Status::at_least) << whole.note;
  EXPECT_NEAR(whole.steps.value(), 25'000, 2 * double(whole.steps.value() - whole.low.value()));
}

TEST(Verdict, AMalaReferenceTellsABarrierFromABias) {
  const std::string toml = R"(
    potential = { name = "formula", energy = "-logsumexp(-(x[0]-m)^2/2, -(x[0]+m)^2/2) + x[1]^2/2", m = 3.0 }
    init = { name = "gaussian", mean = [3, 0] }
    chains = 1024
    metrics = "kl"
    convergence.epsilon = 0.05
  )";
  const StepsNeeded stuck = sweep(sweep_from(toml + "step_size = 0.02\nsteps = 150")).steps.at(0);
  EXPECT_EQ(stuck.status, Status::censored);
  EXPECT_THAT(stuck.note, HasSubstr("stuck"));
  EXPECT_EQ(sweep(sweep_from(toml + "step_size = 1.2\nmax_steps = 5000")).steps.at(0).status, Status::bias_above_eps);
}

TEST(Verdict, ReplicatesDoNotAverageOutTheReferenceThatTheyShare) {
  const Scratch folder;
  std::mt19937 random(6);
  constexpr int files = 60;
  double squares = 0;
  for (int file = 0; file < files; ++file) {
    std::string rows;
    for (int i = 0; i < 512; ++i) rows += fmt::format("{}\n", draw_normal(random));
    const SweepResult result =
        sweep(sweep_from("potential = 'gaussian'\ndim = 1\nchains = 512\nsteps = 0\nstep_size = 0.1\nreplicates = 16\n"
                         "metrics = 'energy_distance'\ninit = { name = 'gaussian', mean = 1 }",
                         {{"reference", folder.write("reference.csv", rows)}, {"seed", std::to_string(file)}}));
    const sweeping::Point point = sweeping::curve_of(result.cells.at(0), "energy_distance").points.at(0);
    // 2 E|X - Y| - 2 E|X - X'| for unit normals whose means are 1 apart.
    const double truth = 2 * (2 * std::numbers::inv_sqrtpi * (std::exp(-0.25) - 1) + std::erf(0.5));
    squares += std::pow((point.value - truth) / point.error, 2);
  }
  EXPECT_NEAR(squares / files, 1, 4 * std::sqrt(2.0 / files));
}

TEST(Verdict, NothingMeasuredIsNoReference) {
  const Scratch out;
  const Sweep grid = sweep_from(R"(
    potential = { name = "formula", energy = "-logsumexp(-(x[0]-m)^2/2, -(x[0]+m)^2/2) + x[1]^2/2", m = 4.0 }
    chains = 256
    step_size = 0.05
    max_steps = 100
    reference_steps = 0
    convergence.epsilon = 0.1)");
  EXPECT_THAT(sweep(grid, {.out = out.path(), .report = false}).steps.at(0).note, HasSubstr("give a file"));
  EXPECT_EQ(column_in(out.path() / "steps.csv", "status").at(0), "no_reference");
}

TEST(Verdict, SaysThatNothingIsAccepted) {
  const SweepResult result = sweep(
      sweep_from("potential = 'double-well'\ndim = 100\nchains = 128\nstep_size = 0.1\nmax_steps = 200\n"
                 "init = { name = 'point', at = 3 }\nsweep.scheme = ['tamed', 'mala']\nconvergence.epsilon = 0.1"));
  EXPECT_EQ(result.steps.at(1).status, Status::censored);
  EXPECT_THAT(result.steps.at(1).note, AllOf(HasSubstr("nothing is accepted"), Not(HasSubstr("needs about"))));
  for (const report::Table& table : {sweeping::steps_table(result), sweeping::cells_table(result)}) {
    const auto column = std::ranges::find(table.header, "acceptance") - table.header.begin();
    EXPECT_EQ(std::stod(table.rows.at(1).at(column)), 0);
  }
}

TEST(Verdict, ADryRunHasTheFloorsOfTheRealOne) {
  const Sweep grid = sweep_from(
      "potential = { name = 'mixture', centres = [-0.5, 0.5], exponents = [2, 1] }\nchains = 2048\nstep_size = 0.1\n"
      "steps = 1500\nmeasure_at = 1\nmetrics = 'kl'\ninit = { name = 'gaussian', sigma = 0.1 }\nsweep.dim = [16, 64]");
  const SweepResult real = sweep(grid);
  const Forecast dry = forecast(grid);
  for (std::size_t i = 0; i < real.cells.size(); ++i) {
    // The bounds that may be best near the target have floors within a factor of two, and those far from it hundreds.
    const double floor = first_of(real.cells[i]).measurements.back().estimates.at(0).floor.value();
    EXPECT_NEAR(std::log2(dry.cells[i].floors.at(0).floor.value() / floor), 0, 1);
  }
  // Every cell has its own, however many there are.
  const Sweep widths = sweep_from(
      "potential = 'gaussian'\ndim = 2\nchains = 512\nsteps = 0\nstep_size = 0.01\nmetrics = 'w2'\n"
      "[sweep]\n'potential.sigma' = [1, 10, 100]");
  const SweepResult scaled = sweep(widths);
  for (std::size_t i = 0; const CellForecast& cell : forecast(widths).cells)
    EXPECT_EQ(cell.floors.at(0).floor, first_of(scaled.cells[i++]).measurements.back().estimates.at(0).floor);
}

/// A Gaussian's curve of KL, as an estimator that reads no higher than `cap` would give it.
SweepResult capped_at(double cap, std::int64_t steps) {
  SweepResult result =
      sweep(sweep_from("potential = 'gaussian'\ndim = 2\nchains = 2048\nstep_size = 0.02\nmetrics = 'kl'\n"
                       "init = { name = 'gaussian', mean = 1000 }\nconvergence.epsilon = 0.1",
                       {{"steps", std::to_string(steps)}}));
  for (Measurement& measurement : result.cells.at(0).replicates.at(0).measurements) {
    Estimate& kl = measurement.estimates.at(0);
    if (kl.value > cap) kl = {"kl", cap, 0.001, kl.floor, Kind::lower_bound, "binned KL, capped"};
  }
  result.steps.clear();
  sweeping::analyse(result);
  return result;
}

TEST(Verdict, AnEstimatorsCapIsNoPlateau) {
  const StepsNeeded early = capped_at(5, 250).steps.at(0);
  EXPECT_EQ(early.status, Status::censored);
  EXPECT_THAT(early.note, HasSubstr("capped"));

  const SweepResult whole = capped_at(5, 2000);
  EXPECT_EQ(whole.steps.at(0).status, Status::ok) << "the cap is long past at the crossing";
  std::ptrdiff_t marks = 0;
  for (const report::Section& section : sweeping::sweep_page(whole, {}).sections) {
    for (const report::Block& block : section.blocks) {
      const auto* figure = std::get_if<report::Figure>(&block);
      if (figure == nullptr) continue;
      for (const report::Series& series : figure->series) {
        const std::ptrdiff_t at_cap = std::ranges::count(series.y, 5);
        marks += at_cap;
        EXPECT_TRUE(at_cap == 0 || series.style == report::Style::censored);
      }
    }
  }
  EXPECT_GT(marks, 10);
}

TEST(StepOfACell, IsOneAfterAWarmStart) {
  const SweepResult result = sweep(sweep_from(
      "potential = 'banana'\ndim = 2\nchains = 256\nsteps = 1\nstep_size = 'auto'\npreconditioner = 'diagonal'\n"
      "metrics = 'r2'\nreplicates = 3\nsweep.seed = [1, 2]"));
  for (const Cell& cell : result.cells) {
    for (const auto& [number, replicate] : cell.replicates)
      EXPECT_EQ(replicate.spec.step_size, first_of(result.cells[0]).spec.step_size);
  }
}

// 0.1.0 stored a step for each replicate, and no error of it.
TEST(StepOfACell, IsTheStoredOneWhenTheSweepGrows) {
  const Scratch out;
  const std::string toml =
      "potential = 'gaussian'\nchains = 2048\nstep_size = 'auto'\nmax_steps = 2000\nmetrics = 'kl'\n"
      "init = { name = 'gaussian', sigma = 0.1 }\nsweep.dim = [2, 8]\nconvergence.epsilon = 0.1\n";
  const SweepResult fresh = sweep(sweep_from(toml + "replicates = 2"));
  std::string journal;
  for (Cell cell : fresh.cells) {
    for (auto& [number, replicate] : cell.replicates) {
      replicate.spec.step_size = number == 0 ? 0.047 : 0.011;
      replicate.step_error.reset();
      journal += sweeping::journal_line(cell.id, number, replicate);
    }
  }
  out.write(sweeping::journal_name, journal);
  const SweepResult grown = sweep(sweep_from(toml + "replicates = 3"), {.out = out.path(), .report = false});
  for (const Cell& cell : grown.cells) {
    EXPECT_EQ(cell.replicates.at(1).spec.step_size, 0.011);
    EXPECT_EQ(cell.replicates.at(2).spec.step_size, 0.047);
  }
  EXPECT_THAT(sweeping::warnings_of(grown), Contains(HasSubstr("another step")));
  const Slope slope = grown.fits.at(0).slope.value();
  EXPECT_GT(slope.high - slope.low, 3.5 * 0.25 * std::sqrt(2) / std::log(4));
}

}  // namespace
}  // namespace mixula::test
