// K(epsilon, d), the bias and their exponents, against the exact law.
#include <gmock/gmock.h>

#include <mixula/exact_law.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <utility>

#include "support/random.hpp"
#include "support/sweeps.hpp"
#include "sweep/power_law.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

const std::string cubic = "potential = { name = 'power-mix', exponents = [2.5, 3], weights = [1, 0.5] }\n";
const std::string narrow = "init = { name = 'gaussian', sigma = 0.1 }\n";

ExactLaw law_of(const Cell& cell) { return ExactLaw::of(first_of(cell).spec).value(); }

double slope_of(const std::vector<std::pair<double, double>>& points) {
  const auto count = double(points.size());
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (const auto& [a, b] : points) {
    x += std::log(a);
    y += std::log(b);
    xx += std::log(a) * std::log(a);
    xy += std::log(a) * std::log(b);
  }
  return (count * xy - x * y) / (count * xx - x * x);
}

/// The count that a note advises.
std::string advice_in(const std::string& note) {
  return std::to_string(std::stoll(note.substr(note.rfind("about ") + 6)));
}

TEST(PowerLaw, IntervalsCoverRandomExponents) {
  std::mt19937 random(2);
  int covered = 0;
  for (int round = 0; round < 400; ++round) {
    const double exponent = draw_normal(random);
    std::vector<sweeping::Observation> observations;
    for (const double x : {1.0, 3.0, 4.0, 20.0}) {
      const double y = std::pow(x, exponent) * std::exp(0.1 / x * draw_normal(random));
      observations.push_back({x, [=](double errors) { return y * std::exp(0.1 / x * errors); }});
    }
    const Slope slope = sweeping::fit_power_law(observations);
    covered += int(slope.low <= exponent && exponent <= slope.high);
  }
  EXPECT_NEAR(covered, 380, 4 * std::sqrt(400 * 0.05 * 0.95));
}

TEST(Convergence, KAndTheTunedBiasFollowTheExactLaw) {
  for (const auto& [potential, metric] :
       {std::pair{cubic, "kl"}, std::pair{std::string("potential = 'linear-tails'\n"), "kl"},
        std::pair{std::string("potential = 'ripple'\n"), "w2"}}) {
    const SweepResult result = sweep(sweep_from(potential + narrow +
                                                    "chains = 8192\nbias_share = 0.4\nmax_steps = 1e5\nreplicates = 2\n"
                                                    "[sweep]\ndim = [3, 12]\n[convergence]\nepsilon = [0.2, 0.08]",
                                                {{"convergence.metric", metric}}));
    ASSERT_EQ(result.steps.size(), 4U);
    for (const StepsNeeded& needed : result.steps) {
      ASSERT_EQ(needed.status, Status::ok) << potential << needed.note;
      ExactLaw law = law_of(result.cells[needed.cell]);
      EXPECT_NEAR(law.stationary(metric).value(), 0.4 * needed.epsilon, 0.02 * 0.4 * needed.epsilon);
      // The interval is four standard errors wide, and K is rounded.
      EXPECT_NEAR(needed.steps.value(), law.steps_to(metric, needed.epsilon).value(),
                  needed.high.value() - needed.low.value() + 1)
          << potential;
    }
  }
}

/// Where a falling curve passes epsilon, if it is `above` at step - 1 and `below` at the step.
double crossing_between(std::int64_t step, double above, double below, double epsilon) {
  return double(step) - std::log(epsilon / below) / std::log(above / below);
}

/// Of the exact law's crossings against dim, with the cells' own steps.
double exact_exponent_of(const SweepResult& result) {
  std::vector<std::pair<double, double>> exact;
  for (const StepsNeeded& needed : result.steps) {
    const Cell& cell = result.cells[needed.cell];
    ExactLaw law = law_of(cell);
    const std::int64_t step = law.steps_to("kl", needed.epsilon).value();
    const std::vector<std::optional<double>> kl = law.after("kl", std::vector{step - 1, step});
    exact.emplace_back(first_of(cell).spec.dim, crossing_between(step, kl[0].value(), kl[1].value(), needed.epsilon));
  }
  return slope_of(exact);
}

/// Returns each cell's steps, by seed.
std::vector<std::vector<double>> expect_coverage(Sweep grid, double truth) {
  constexpr int seeds = 50;
  std::vector<std::vector<double>> steps(grid.axes.at(0).values.size());
  int covered = 0;
  double width = 0;
  double squares = 0;
  for (grid.base.seed = 0; grid.base.seed < seeds; ++grid.base.seed) {
    const SweepResult result = sweep(grid);
    const Slope slope = result.fits.at(0).slope.value();
    covered += int(slope.low <= truth && truth <= slope.high);
    width += (slope.high - slope.low) / seeds;
    squares += std::pow(slope.exponent - truth, 2) / seeds;
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].push_back(first_of(result.cells[i]).spec.step_size);
  }
  testing::Test::RecordProperty("covered", covered);
  testing::Test::RecordProperty("width", std::to_string(width));
  testing::Test::RecordProperty("error", std::to_string(std::sqrt(squares)));
  EXPECT_GE(covered, 44);
  EXPECT_LT(width, 2 * 3.92 * std::sqrt(squares)) << "it is twice as wide as it need be";
  for (const std::vector<double>& each : steps) EXPECT_LE(std::ranges::max(each), 1.1 * std::ranges::min(each));
  return steps;
}

const std::string over_dims = "max_steps = 5000\nmetrics = 'kl'\n[sweep]\ndim = [2, 4, 8, 16]\n[convergence]\n";

TEST(Convergence, TheIntervalOfTheExponentCoversWithAFixedRule) {
  const Sweep grid =
      sweep_from(cubic + narrow + "chains = 2048\nstep_size = '0.01 * d^-0.5'\n" + over_dims + "epsilon = 0.05");
  expect_coverage(grid, exact_exponent_of(sweep(grid)));
}

TEST(Convergence, TheIntervalOfTheExponentCoversWithTheAutomaticStep) {
  const Sweep grid = sweep_from(
      "potential = 'double-well'\ninit = { name = 'gaussian', sigma = 1.5 }\nchains = 2048\nstep_size = 'auto'\n" +
          over_dims + "epsilon = 0.1",
      {{"sweep.dim", "2,4,8"}});
  expect_coverage(grid, exact_exponent_of(sweep(grid)));
}

TEST(Convergence, TheIntervalOfTheExponentCoversWithAStepFromTheExactLaw) {
  const Sweep grid =
      sweep_from("potential = 'gaussian'\nchains = 2048\nbias_share = 0.4\n" + narrow + over_dims + "epsilon = 0.05",
                 {{"sweep.dim", "16,32,64"}});
  expect_coverage(grid, exact_exponent_of(sweep(grid)));
}

// With Laplace smoothing, ULA on a Gaussian takes the variance v to (1 - eta)^2 v + 2 eta + 2 eta^3. The law is
// Gaussian but for a kurtosis of order eta^5, for which the library has no exact law. The truth is for the step that
// has the bias exactly, and not for those that the pilots find.
TEST(Convergence, TheIntervalOfTheExponentCoversWithAStepFromPilots) {
  constexpr double epsilon = 0.15;
  std::vector<std::pair<double, double>> exact;
  std::vector<double> right_steps;
  for (const double dim : {8, 16, 32}) {
    const auto kl = [dim](double variance) { return dim / 2 * (variance - 1 - std::log(variance)); };
    double eta = 0;
    while (kl((2 + 2 * eta * eta) / (2 - eta)) < 0.5 * epsilon) eta += 1e-6;
    double before = 0;
    double variance = 0.01;
    std::int64_t step = 0;
    for (; kl(variance) > epsilon; ++step)
      before = std::exchange(variance, std::pow(1 - eta, 2) * variance + 2 * eta + 2 * std::pow(eta, 3));
    exact.emplace_back(dim, crossing_between(step, kl(before), kl(variance), epsilon));
    right_steps.push_back(eta);
  }
  const Sweep grid =
      sweep_from("potential = 'gaussian'\nscheme = { name = 'smoothed', p = 1 }\nchains = 1024\nbias_share = 0.5\n" +
                     narrow + over_dims + "epsilon = 0.15",
                 {{"sweep.dim", "8,16,32"}});
  ASSERT_GT(first_of(sweep(grid).cells.at(0)).step_error, 0) << "no pilot ran";
  const std::vector<std::vector<double>> steps = expect_coverage(grid, slope_of(exact));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    // Each is found to 2%.
    const double mean = std::ranges::fold_left(steps[i], 0.0, std::plus()) / double(steps[i].size());
    EXPECT_NEAR(mean / right_steps[i], 1, 4 * 0.02 / std::sqrt(steps[i].size()));
  }
}

// K is a few steps, and this many chains leave no doubt of which.
TEST(Convergence, RoundingKNeitherHidesTheNoiseNorBendsTheSlope) {
  const SweepResult result = sweep(
      sweep_from("potential = 'gaussian'\nchains = 65536\nbias_share = 0.5\n" + narrow + over_dims + "epsilon = 0.05",
                 {{"sweep.dim", "2,4,8"}}));
  const Slope slope = result.fits.at(0).slope.value();
  EXPECT_LT(slope.low, slope.exponent);
  EXPECT_GT(slope.high, slope.exponent);
  EXPECT_NEAR(slope.exponent, exact_exponent_of(result), slope.high - slope.low);
}

TEST(Convergence, BiasSlopesAreTheExactLawsAndTheFloorIsLeftOut) {
  const SweepResult result = sweep(sweep_from(cubic + narrow +
                                              "dim = 32\nchains = 16384\nmax_steps = 5000\nreplicates = 2\n"
                                              "[sweep]\nstep_size = [0.001, 0.01, 0.015, 0.02, 0.03, 0.04]"));
  ASSERT_EQ(result.fits.size(), 2U);
  for (const Fit& fit : result.fits) {
    EXPECT_THAT(fit.points.front().left_out, HasSubstr("floor"));
    std::vector<std::pair<double, double>> exact;
    for (const FitPoint& point : fit.points) {
      if (point.left_out.empty())
        exact.emplace_back(point.x, law_of(result.cells[point.cell]).stationary(fit.metric).value());
    }
    EXPECT_GE(exact.size(), 4U);
    EXPECT_NEAR(fit.slope.value().exponent, slope_of(exact), 0.1) << fit.metric;
    EXPECT_NEAR(fit.slope.value().exponent, fit.metric == "kl" ? 2 : 1, 0.25);
  }
}

// KL dips to 0.004 on its way to 0.196.
TEST(Convergence, AnOvershootIsNotConvergenceWhereverTheRunEnds) {
  const SweepResult result =
      sweep(sweep_from(cubic + narrow +
                       "dim = 256\nchains = 1024\nstep_size = 0.01\nmetrics = 'kl'\n"
                       "[sweep]\nsteps = [5, 8, 10, 11, 12, 13, 14, 16, 20, 200]\n[convergence]\nepsilon = 0.1"));
  for (const StepsNeeded& needed : result.steps)
    EXPECT_FALSE(needed.steps.has_value()) << result.cells[needed.cell].labels[0];
  EXPECT_EQ(result.steps.back().status, Status::bias_above_eps);
}

TEST(Convergence, ATinyStepIsNotTakenForAPlateau) {
  const SweepResult result =
      sweep(sweep_from("potential = 'gaussian'\ninit = { name = 'gaussian', sigma = 2 }\ndim = 2\n"
                       "step_size = 1e-6\nmax_steps = 200\n[convergence]\nepsilon = 0.1"));
  EXPECT_EQ(result.steps.at(0).status, Status::censored);
}

TEST(Convergence, StuckChainsAreNotTakenForSettledOnes) {
  const std::string behind_barrier =
      "potential = { name = 'separable', energy = '4*(x^2 - 1)^2' }\ndim = 1\nstep_size = 0.004\n"
      "init = { name = 'gaussian', mean = 1, sigma = 0.1 }\n";
  const std::string rejecting = "potential = 'gaussian'\nscheme = 'mala'\ndim = 128\nstep_size = 0.3\n" + narrow;
  for (const std::string& toml : {behind_barrier, rejecting}) {
    const auto with = [&](const std::string& length) {
      return sweep(sweep_from(toml + length + "\nchains = 512\n[convergence]\nepsilon = 0.15")).steps.at(0);
    };
    EXPECT_EQ(with("steps = 60").status, Status::censored);
    const StepsNeeded needed = with("max_steps = 1e6");
    EXPECT_EQ(needed.status, Status::ok) << needed.note;
    EXPECT_GT(needed.steps, 500);
  }
}

// The recursion of the covariance of position and velocity gives K = 100.
TEST(Convergence, SwingsOfUnderdampedChainsAreSeen) {
  const SweepResult result =
      sweep(sweep_from("potential = 'gaussian'\nscheme = { name = 'baoab', friction = 0.1 }\ndim = 4\nchains = 8192\n"
                       "step_size = 0.1\nmax_steps = 20000\n" +
                       narrow + "[convergence]\nepsilon = 0.1"));
  EXPECT_NEAR(result.steps.at(0).steps.value(), 100, 3);
}

TEST(Convergence, TheIntervalSpansAGapBetweenMeasurements) {
  const SweepResult result =
      sweep(sweep_from("potential = 'gaussian'\ndim = 4\nstep_size = 0.02\nsteps = 2000\nmeasure_at = [10]\n" + narrow +
                       "[convergence]\nepsilon = 0.1"));
  const std::int64_t exact = law_of(result.cells.at(0)).steps_to("kl", 0.1).value();
  EXPECT_LE(result.steps.at(0).low, exact);
  EXPECT_GE(result.steps.at(0).high, exact);
}

TEST(Convergence, ACensoredCellIsListedWithABudgetThatSuffices) {
  const Scratch out;
  const std::string toml = "potential = 'gaussian'\nchains = 2048\nstep_size = '0.2 / d'\nmax_steps = 150\n" + narrow +
                           "[sweep]\ndim = [1, 2, 32]\n[convergence]\nepsilon = 0.1";
  const SweepResult cut = sweep(sweep_from(toml), {.out = out.path(), .report = false});
  ASSERT_EQ(cut.steps.at(2).status, Status::censored);
  EXPECT_EQ(cut.fits.at(0).slope.value().to, 2);
  EXPECT_THAT(read_file(out.path() / "fits.csv"), HasSubstr("dim = 32, censored"));

  const SweepResult whole =
      sweep(sweep_from(toml, {{"max_steps", advice_in(cut.steps[2].note)}}), {.out = out.path(), .report = false});
  EXPECT_EQ(whole.steps.at(2).status, Status::ok);
  EXPECT_EQ(first_of(whole.cells[0]).seconds_advancing, first_of(cut.cells[0]).seconds_advancing) << "it is kept";
}

TEST(Convergence, AnEpsilonUnderTheFloorNamesChainsThatSuffice) {
  for (const auto& [metric, epsilon] : {std::pair{"kl", "0.004"}, std::pair{"w2", "0.1"}}) {
    const std::string toml =
        "potential = 'gaussian'\ndim = 2\nchains = 256\nstep_size = 0.02\nmax_steps = 5000\n" + narrow;
    std::vector<Setting> settings{{"convergence.metric", metric}, {"convergence.epsilon", epsilon}};
    const StepsNeeded few = sweep(sweep_from(toml, settings)).steps.at(0);
    ASSERT_EQ(few.status, Status::below_floor) << metric;
    settings.push_back({"chains", advice_in(few.note)});
    EXPECT_EQ(sweep(sweep_from(toml, settings)).steps.at(0).status, Status::ok) << metric;
  }
}

TEST(Convergence, SaysWhenTheStartSufficesAndWhenKIsABound) {
  const SweepResult result =
      sweep(sweep_from(cubic + "dim = 4\nstep_size = 0.01\nmax_steps = 5000\n[sweep]\n"
                               "init = ['target', { name = 'gaussian', mean = 2 }]\n[convergence]\nepsilon = 0.1"));
  EXPECT_EQ(result.steps.at(0).status, Status::already_below);
  EXPECT_EQ(result.steps.at(1).status, Status::at_least);
  EXPECT_EQ(result.steps.at(1).kind, Kind::lower_bound);
}

}  // namespace
}  // namespace mixula::test
