#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "io/result_files.hpp"
#include "io/run_record.hpp"
#include "io/spec_json.hpp"
#include "support/backends.hpp"
#include "support/pages.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Calls check(bin, share) with the share of the law that the bin holds.
template <class Below, class Check>
void for_each_bin(const Marginal& marginal, const Below& below, const Check& check) {
  ASSERT_GT(below(marginal.edges.back()) - below(marginal.edges.front()), 0.9) << marginal.variable;
  for (std::size_t i = 0; i < marginal.density.size(); ++i) {
    check(i, below(marginal.edges[i + 1]) - below(marginal.edges[i]));
  }
}

template <class Below>
void expect_target(const Marginal& marginal, const Below& below) {
  ASSERT_EQ(marginal.target.size(), marginal.density.size());
  for_each_bin(marginal, below, [&](std::size_t i, double share) {
    // Quadrature is good to a fraction of a line's width; draws have a count's error.
    const auto draws = double(marginal.target_draws);
    EXPECT_NEAR(marginal.target[i] * (marginal.edges[i + 1] - marginal.edges[i]), share,
                draws == 0 ? 5e-4 : 5 * std::sqrt((share + 1 / draws) / draws))
        << marginal.variable << ", bin " << i;
  });
}

class Marginals : public OnEachPlatform {};

TEST_P(Marginals, CountEveryChainInItsBin) {
  constexpr int dim = 5;
  constexpr int chains = 1001;
  Ensemble ensemble(here({.potential = {"gaussian", {{"mean", 2}}}, .dim = dim, .chains = chains, .step_size = 0.1}));
  ensemble.advance(3);
  const std::vector<double> x = ensemble.states();
  const std::vector<Marginal> marginals = ensemble.marginals();
  ASSERT_EQ(marginals.size(), 5);
  EXPECT_EQ(marginals[0].variable, "radius");
  EXPECT_EQ(marginals[4].variable, "x[3]");
  for (std::size_t k = 0; k < marginals.size(); ++k) {
    const auto below = [&](double edge) {
      int count = 0;
      for (std::size_t first = 0; first < x.size(); first += dim) {
        double square = 0;
        for (int j = 0; j < dim; ++j) square += std::pow(x[first + j] - 2, 2);
        count += int((k == 0 ? std::sqrt(square) : x[first + k - 1]) < edge);
      }
      return double(count) / chains;
    };
    const Marginal& marginal = marginals[k];
    for_each_bin(marginal, below, [&](std::size_t i, double share) {
      EXPECT_NEAR(marginal.density[i] * (marginal.edges[i + 1] - marginal.edges[i]), share, 1e-12);
    });
  }
  EXPECT_EQ(ensemble.states(), x);
}

TEST_P(Marginals, OfACoupledTargetComeFromExactDraws) {
  const std::vector<Marginal> marginals =
      Ensemble(here({.potential = {"funnel", {{"sigma", 1.5}}}, .dim = 2, .chains = 200, .step_size = 0.01}))
          .marginals();
  EXPECT_GT(marginals.at(0).target_draws, 0);
  expect_target(marginals[0], [](double x) { return normal_below(x / 1.5); });
}

MIXULA_ON_EACH_PLATFORM(Marginals);

TEST(MarginalTargets, MatchClosedForms) {
  const auto of = [](const Component& potential, std::int64_t dim) {
    return Ensemble({.potential = potential, .dim = dim, .chains = 100, .step_size = 0.01, .backend = Backend::cpu})
        .marginals();
  };
  // U = r^2 / 8 is known only as radial, so its normal coordinates come from the law of the radius.
  const Component radial{"power-mix", {{"exponents", {2.0}}, {"weights", {0.125}}}};
  for (const std::int64_t dim : {1, 2, 3, 1000}) {
    expect_target(of(radial, dim).back(), [](double x) { return normal_below(x / 2); });
  }
  expect_target(of(radial, 2).front(), [](double r) { return 1 - std::exp(-r * r / 8); });
  expect_target(of({"gaussian", {{"mean", 3}, {"sigma", 0.5}}}, 7).back(),
                [](double x) { return normal_below((x - 3) / 0.5); });
}

TEST(SpecJson, ComesBackFromARunAndFromItsPage) {
  const Scratch scratch;
  const Spec spec{.potential = {"gaussian", {{"covariance", Parameter::matrix({{2, 1}, {1, 3}})}, {"mean", {1, -2}}}},
                  .scheme = {"mala"},
                  .chains = 50,
                  .steps = 3,
                  .step_size = 0.1 / 3,
                  .seed = (std::uint64_t{1} << 62U) + 1,
                  .backend = Backend::cpu,
                  .metrics = {"mean"},
                  .beta = 1.5};
  const RunResult result = run(spec, {.out = scratch.path(), .report = false});
  const Spec read = io::read_record(scratch.path() / "run.json").result.spec;
  const std::string toml = io::spec_to_toml(result.spec);
  EXPECT_THAT(toml, HasSubstr("potential.covariance = [[2.0,1.0],[1.0,3.0]]\n"));
  EXPECT_EQ(io::spec_to_toml(read), toml);
  const RunResult again = run(load_spec(scratch.write("spec.toml", toml)));
  EXPECT_EQ(again.measurements.back().estimates[0].value, result.measurements.back().estimates[0].value);
}

class RunReport : public testing::Test {
 protected:
  [[nodiscard]] std::string html() const { return read_file(out / "report.html"); }
  [[nodiscard]] std::vector<CsvRow> drawn(const std::string& figure, const std::string& style) const {
    std::vector<CsvRow> rows = read_csv(out / "figures" / (figure + ".csv"));
    std::erase_if(rows, [&](const CsvRow& row) { return row.text("style") != style; });
    return rows;
  }

  Scratch scratch;
  fs::path out = scratch.path() / "results";
  Spec spec{.potential = {"gaussian"},
            .init = {"gaussian", {{"sigma", 3}}},
            .dim = 2,
            .chains = 500,
            .steps = 40,
            .step_size = 0.1,
            .backend = Backend::cpu,
            .measure_at = std::int64_t{6}};
};

class DrawnRunReport : public RunReport {
 protected:
  void SetUp() override { need_gnuplot(); }
};

TEST_F(DrawnRunReport, IsRedrawnFromTheFilesAlone) {
  const RunResult result = run(spec, {.out = out});
  ASSERT_EQ(result.report.problem, "");
  const std::string before = read_file(result.report.page);
  EXPECT_THAT(before, AllOf(HasSubstr("<svg"), HasSubstr(result.device), HasSubstr("step_size = 0.1")));
  const std::set<std::string> figures = names_in(out / "figures");
  EXPECT_THAT(figures, testing::IsSupersetOf({"kl.pdf", "w2.svg", "marginal-radius.pdf", "marginal-x-1.pdf"}));

  fs::remove_all(out / "figures");
  fs::remove(out / "report.html");
  fs::rename(out, scratch.path() / "moved");
  out = scratch.path() / "moved";
  EXPECT_EQ(Program("report " + out.string()).wait().status, 0);
  EXPECT_TRUE(html() == before);
  EXPECT_EQ(names_in(out / "figures"), figures);
}

/// What is drawn is in the figures' data, which need no gnuplot.
class UndrawnRunReport : public RunReport {
  FakeGnuplot absent_;
};

TEST_F(UndrawnRunReport, ShowsTheEstimatesAndMarginals) {
  const RunResult result = run(spec, {.out = out});
  const std::vector<CsvRow> curve = drawn("w2", "curve");
  const std::vector<CsvRow> floor = drawn("w2", "floor");
  ASSERT_EQ(curve.size(), result.measurements.size());
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const Figures w2(result.measurements[i].estimates[2]);
    EXPECT_EQ(curve[i].whole("x"), result.measurements[i].step);
    EXPECT_EQ(curve[i].number("y"), w2.value);
    EXPECT_DOUBLE_EQ(curve[i].number("high"), w2.value + 1.96 * w2.error);
    EXPECT_EQ(floor.at(i).number("y"), w2.floor);
  }
  Ensemble ensemble(spec);
  ensemble.advance(spec.steps);
  const Marginal expected = ensemble.marginals().front();
  std::vector<double> heights;
  for (const CsvRow& row : drawn("marginal-radius", "histogram")) heights.push_back(row.number("y"));
  EXPECT_EQ(heights, expected.density);
  EXPECT_EQ(drawn("marginal-radius", "exact").at(5).number("y"), expected.target[5]);
}

// ULA on N(0, 1) takes a variance v to (1 - eta)^2 v + 2 eta.
TEST_F(UndrawnRunReport, DrawsTheExactLawWhereThereIsOne) {
  for (const bool is_automatic : {false, true}) {
    spec.auto_step_size = is_automatic;
    const double eta = run(spec, {.out = out, .force = true}).spec.step_size;
    const std::vector<CsvRow> exact = drawn("r2", "exact");
    ASSERT_EQ(exact.size(), 6);
    for (const CsvRow& row : exact) {
      const double settled = 1 / (1 - eta / 2);
      EXPECT_NEAR(row.number("y"), 2 * (settled + (9 - settled) * std::pow(1 - eta, 2 * row.number("x"))), 1e-9);
    }
  }
  EXPECT_FALSE(drawn("w2", "exact").empty());

  spec.reference = scratch.write_sample(Ensemble(spec).states(), 2);
  ASSERT_EQ(run(spec, {.out = out, .force = true}).steps_taken, 40);
  EXPECT_TRUE(drawn("w2", "exact").empty()) << "the estimate is of another distance";
  spec.scheme = {"mala"};
  ASSERT_EQ(run(spec, {.out = out, .force = true}).steps_taken, 40);
  EXPECT_TRUE(drawn("r2", "exact").empty());
}

TEST_F(UndrawnRunReport, SaysThatChainsDivergedOrWereStopped) {
  spec.potential = {"double-well"};
  ASSERT_GT(run(spec, {.out = out}).divergence.count, 0);
  EXPECT_THAT(html(), AllOf(HasSubstr("of 500 chains diverged"), Not(HasSubstr("Marginals"))));
  EXPECT_GT(drawn("diverged", "curve").back().number("y"), 0);

  spec.potential = {"gaussian"};
  const RunResult stopped =
      run(spec, {.out = out, .force = true, .on_progress = [](std::int64_t step) { return step < 2; }});
  EXPECT_THAT(html(), HasSubstr("stopped at step " + std::to_string(stopped.steps_taken) + " of 40"));
  EXPECT_THAT(names_in(out / "figures"), AllOf(Contains("marginal-x-0.csv"), Not(Contains("diverged.csv"))));
}

TEST_F(UndrawnRunReport, StaysSmallForALongOrWideRun) {
  spec.dim = 60;
  spec.chains = 8;
  spec.steps = 1000;
  spec.measure_at = std::int64_t{1001};
  spec.metrics = {"mean"};
  ASSERT_FALSE(run(spec, {.out = out}).report.page.empty());
  EXPECT_LE(drawn("mean", "curve").size(), 8 * 400);
  EXPECT_THAT(html(), AllOf(HasSubstr("of 1001 measurements"), HasSubstr("mean[49]"), Not(HasSubstr("mean[50]"))));
}

TEST_F(UndrawnRunReport, KeepsColumnNamesAsText) {
  const fs::path data = scratch.write("<b>.csv", "y,\"=<i>,`a`\"\n1,0.5\n2,1.5\n2,1\n0,-1\n");
  spec = {.potential = {"regression", {{"data", data.string()}, {"family", "linear"}, {"response", "y"}}},
          .chains = 50,
          .steps = 2,
          .step_size = 0.001,
          .backend = Backend::cpu,
          .metrics = {"mean"}};
  ASSERT_FALSE(run(spec, {.out = out}).report.page.empty());
  EXPECT_THAT(read_file(out / "marginals.csv"), HasSubstr("\n\"'=<i>,`a`\",0,"));
  EXPECT_THAT(html(), AllOf(HasSubstr("<b>=&#60;i&#62;,`a`."), HasSubstr("&#60;b&#62;.csv"), Not(HasSubstr("<i>"))));
}

TEST_F(UndrawnRunReport, AFailureToDrawKeepsTheResults) {
  fs::create_directory(out);
  scratch.write("results/figures", "a file in the folder's place");
  EXPECT_THAT(run(spec, {.out = out}).report.problem, HasSubstr("figures"));
  EXPECT_THAT(names_in(out), ElementsAre("figures", "marginals.csv", "metrics.csv", "run.json"));
}

TEST_F(UndrawnRunReport, TheCommandLineSaysHowToDrawLater) {
  out += "$1";
  const std::string command =
      "run --potential gaussian --dim 1 --steps 5 --step-size 0.1 --force --out " + out.string();
  const Outcome outcome = Program(command).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("mixula report '" + out.string() + "'"), HasSubstr("report.html")));
  EXPECT_EQ(Program("report " + out.string()).wait().status, 1);
  EXPECT_THAT(Program(command + " --no-report").wait().err, Not(HasSubstr("report")));
  EXPECT_THAT(names_in(out), ElementsAre("marginals.csv", "metrics.csv", "run.json"))
      << "the old page is not this run's";
}

TEST_F(UndrawnRunReport, ADamagedFolderIsRefusedByName) {
  const auto refusal = [&] { return refusal_of([&] { return write_report(out); }); };
  EXPECT_THAT(refusal(), HasSubstr("holds no results"));
  ASSERT_EQ(run(spec, {.out = out, .report = false}).steps_taken, 40);
  std::string record = read_file(out / "run.json");
  scratch.write("results/metrics.csv", read_file(out / "metrics.csv") + "50,5,r2,many,,,exact,,0\n");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("metrics.csv"), HasSubstr("many")));
  scratch.write("results/run.json", record.replace(record.find("\"dim\": 2"), 8, "\"dim\": []"));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("run.json"), HasSubstr("spec.dim")));
  scratch.write("results/run.json", "{");
  EXPECT_THAT(refusal(), HasSubstr("run.json"));
}

}  // namespace
}  // namespace mixula::test
