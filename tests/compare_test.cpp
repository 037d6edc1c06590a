// Two files against each other, through the library and the command line.
#include <gmock/gmock.h>

#include <cmath>
#include <iomanip>
#include <random>
#include <sstream>

#include "support/clouds.hpp"
#include "support/program.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// With the columns x0, x1, ..., and w where there are weights.
std::string csv_of(const Points& points, const std::vector<double>& weights = {}) {
  std::ostringstream text;
  text << std::setprecision(17) << (weights.empty() ? "" : "w,");
  for (Index j = 0; j < points.dim; ++j) text << 'x' << j << (j + 1 < points.dim ? ',' : '\n');
  for (Index i = 0; i < points.rows(); ++i) {
    if (!weights.empty()) text << weights[i] << ',';
    for (Index j = 0; j < points.dim; ++j) text << points(i, j) << (j + 1 < points.dim ? ',' : '\n');
  }
  return text.str();
}

class WithFiles {
 protected:
  SampleFile file(const std::string& text, const std::string& weights = "") {
    return {scratch.write("file" + std::to_string(++files_), text), {}, weights};
  }
  SampleFile file(const Points& points, const std::vector<double>& weights = {}) {
    return file(csv_of(points, weights), weights.empty() ? "" : "w");
  }

  Scratch scratch;

 private:
  int files_ = 0;
};

class Compare : public OnEachPlatform, protected WithFiles {
 protected:
  static std::vector<Estimate> between(const SampleFile& a, const SampleFile& b, CompareOptions options) {
    options.backend = GetParam().backend;
    options.precision = GetParam().precision;
    options.beta = 3;
    return compare(a, b, options).estimates;
  }
  static Figures one(const SampleFile& a, const SampleFile& b, const std::string& metric) {
    return Figures(between(a, b, {.metrics = {metric}}).at(0));
  }
};

TEST_P(Compare, AgreesWithPotAndSciPy) {
  const Stored x = stored("sample");
  const Stored y = stored("reference");
  std::vector<std::string> metrics{"w1_marginal",   "w2_marginal", "w_beta_marginal", "w1_radial", "w2_radial",
                                   "w_beta_radial", "mmd",         "energy_distance"};
  if (!small()) metrics.emplace_back("sinkhorn");
  for (const Estimate& estimate :
       between(file(x.points, x.weights.values), file(y.points, y.weights.values), {.metrics = metrics})) {
    expect_stored("weighted " + estimate.metric, Figures(estimate).value);
    EXPECT_THAT(estimate.method, Not(HasSubstr("(rows thinned")));
    EXPECT_EQ(estimate.method.contains("error and floor from rows thinned"), estimate.metric[0] == 'w');
  }
  metrics.insert(metrics.end(), {"skewness", "kurtosis", "quantiles", "kl_gaussian", "bures"});
  const std::vector<Estimate> estimates = between(file(x.points), file(y.points), {.metrics = metrics});
  EXPECT_EQ(estimates.size(), small() ? 31 : 32);
  for (const Estimate& estimate : estimates) expect_stored(estimate.metric, Figures(estimate).value);

  const std::vector<Estimate> pairs = between(file(x.points), file(y.points), {.metrics = {"covariance"}});
  ASSERT_EQ(pairs.size(), 6);
  EXPECT_EQ(pairs[4].metric, "covariance[2][1]");
  expect_stored("covariance 2 1", Figures(pairs[4]).value);
}

TEST_P(Compare, WeightsAreSortedWithTheirPoints) {
  const Figures w1 = one(file({1, {3, 0}}, {0.25, 0.75}), file(Points{1, {0}}), "w1");
  EXPECT_NEAR(w1.value, 0.75, 1e-12);
  EXPECT_EQ(w1.kind, Kind::exact);
  const SampleFile three_for_two = file("x,w\n3,0.25\n0,0.5\n,0.25\n", "w");
  EXPECT_THAT(refusal_of([&] { return one(three_for_two, three_for_two, "w1"); }), HasSubstr("line 4"));
}

TEST_P(Compare, WholeWeightsEqualRepeatedRows) {
  std::mt19937 random(1);
  for (int trial = 0; trial < sized(10, 2); ++trial) {
    // The grid makes ties, across which the weights must stay with their points.
    const Points points = normal_points(2 + Index(random() % 60), 2, trial).on_grid(0.25);
    std::vector<double> counts;
    Points repeated{2, {}};
    for (Index i = 0; i < points.rows(); ++i) {
      counts.push_back(i == 0 ? 7 : double(random() % 4));
      for (int k = 0; k < counts.back(); ++k)
        repeated.values.insert(repeated.values.end(), {points(i, 0), points(i, 1)});
    }
    const SampleFile other = file(normal_points(1 + Index(random() % 60), 2, 100 + trial));
    const CompareOptions options{.metrics = {"w1_marginal", "w_beta_radial", "sliced_w2"}, .directions = 9};
    const std::vector<Estimate> weighted = between(other, file(points, counts), options);
    const std::vector<Estimate> plain = between(other, file(repeated), options);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      EXPECT_NEAR(Figures(weighted[i]).value, Figures(plain[i]).value, 100 * epsilon()) << plain[i].metric;
    }
  }
}

// The weights exp(x - 1/2) turn N(0, 1) into N(1, 1).
TEST_P(Compare, AnEstimatorWithoutWeightsSeesTheWeightedLawAndSaysHow) {
  const Points proposal = normal_points(sized(20000, 4000), 1, 3);
  std::vector<double> weights;
  weights.reserve(proposal.values.size());
  for (const double x : proposal.values) weights.push_back(std::exp(x));
  const Figures kl = one(file(normal_points(1000, 1, 4)), file(proposal, weights), "kl_gaussian");
  EXPECT_NEAR(kl.value, 0.5, 4.5 * kl.error);
  EXPECT_LT(kl.error, 0.15);
  EXPECT_THAT(kl.method, HasSubstr("thinned by weight"));
}

TEST_P(Compare, NestedRhatOfSingleDrawsIsFinite) {
  const SampleFile draws = file(Points{1, {0, 2, 4, 6}});
  EXPECT_NEAR(Figures(between(draws, draws, {.metrics = {"rhat"}, .superchain_size = 2})[0]).value, 2.236068, 1e-6);
  EXPECT_THAT(one(draws, draws, "rhat").method, HasSubstr("needs superchain_size"));
}

TEST_P(Compare, TheDefaultW2RanksARightSampleAboveAShrunkOne) {
  const Index rows = sized(2048, 256);
  const Index dim = sized(256, 130);
  const auto npy = [&](const Points& points) { return SampleFile{scratch.write_sample(points.values, dim)}; };
  const Scratch other;
  const SampleFile reference{other.write_sample(normal_points(rows, dim, 1).values, dim)};
  const Figures right = one(npy(normal_points(rows, dim, 2)), reference, "w2");
  const Figures shrunk = one(npy(normal_points(rows, dim, 2).moved(0.9)), reference, "w2");
  EXPECT_LT(right.value, 1.5 * right.floor);
  EXPECT_GT(shrunk.value, std::max(right.value, shrunk.floor));
}

MIXULA_ON_EACH_PLATFORM(Compare);

class CompareFiles : public testing::Test, protected WithFiles {
 protected:
  static Comparison on_cpu(const SampleFile& a, const SampleFile& b,
                           CompareOptions options = {.metrics = {"w2_marginal"}}) {
    options.backend = Backend::cpu;
    return compare(a, b, options);
  }
};

// With weights the sort is exact, and weights that differ in the last digits change nothing else.
TEST_F(CompareFiles, RoundedSortsKeepSlicedW2ToFourDigits) {
  const Points sample = normal_points(30000, 2, 1);
  std::vector<double> weights(sample.rows(), 1);
  weights[0] += 1e-12;
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    const auto sliced = [&](const SampleFile& a, const SampleFile& b) {
      return Figures(on_cpu(a, b, {.metrics = {"sliced_w2"}, .precision = precision, .directions = 16}).estimates[0]);
    };
    for (const double scale : {1.0, 0.8}) {
      const SampleFile other = file(normal_points(20000, 2, 2).moved(scale));
      const Figures exact = sliced(file(sample, weights), other);
      EXPECT_NEAR(sliced(file(sample), other).value, exact.value, 2e-4 * std::max(exact.value, exact.floor)) << scale;
    }
    EXPECT_EQ(sliced(file(sample), file(sample)).value, 0);
  }
}

TEST_F(CompareFiles, ColumnsAreMatchedByName) {
  const SampleFile ab = file("a,b\n1,10\n2,20\n");
  for (const Estimate& estimate : on_cpu(ab, file("b;lp__;a\n10;7;1\n20;7;2\n")).estimates)
    EXPECT_EQ(estimate.value, 0);
  SampleFile uv = file("u,v\n1,13\n2,23\n");
  EXPECT_THAT(refusal_of([&] { return on_cpu(ab, uv); }), HasSubstr("--reference-by-place"));
  uv.by_place = true;
  EXPECT_EQ(on_cpu(ab, uv).estimates[1].value, 3);
  EXPECT_THAT(refusal_of([&] { return on_cpu(ab, file("c,a\n10,1\n20,2\n")); }), HasSubstr("stands for b;"));
}

TEST_F(CompareFiles, BadInputIsRefused) {
  const SampleFile plain = file("a\n1\n2\n");
  const auto refusal = [&](const SampleFile& other, const CompareOptions& options = {}) {
    return refusal_of([&] { return on_cpu(plain, other, options); });
  };
  EXPECT_THAT(refusal(file("a,b\n1,2\n")), AllOf(HasSubstr("1 coordinates"), HasSubstr("has 2")));
  EXPECT_THAT(refusal(file("a,w\n1,2\n2,-1\n", "w")), HasSubstr("row 2 has the weight -1"));
  EXPECT_THAT(refusal(file("a,w\n1,0\n", "w")), HasSubstr("weights are zero"));
  EXPECT_THAT(refusal(file("a,w\n1,1\n", "W")), HasSubstr("did you mean 'w'"));
  EXPECT_THAT(refusal(file("a\n1e200\n")), HasSubstr("only up to 1e+150"));
  EXPECT_THAT(refusal(plain, {.metrics = {"ksd"}}), HasSubstr("needs a potential"));
  EXPECT_THAT(refusal(plain, {.quantiles = {1.5}}), HasSubstr("quantiles = 1.5"));
  EXPECT_THAT(refusal(plain, {.superchain_size = 3}), HasSubstr("must divide"));
}

TEST_F(CompareFiles, EveryMetricOfOddSamplesIsANumberOrSaysWhyNot) {
  std::vector<std::string> metrics;
  const SampleFile tiny = file(Points{1, {1}});
  for (const CatalogEntry& entry : catalog().metrics) {
    const std::string refusal = refusal_of([&] { return on_cpu(tiny, tiny, {.metrics = {std::string(entry.name)}}); });
    if (refusal == "(accepted)") metrics.emplace_back(entry.name);
  }
  ASSERT_GE(metrics.size(), 30);
  const Points cloud = normal_points(70, 2, 1);
  Points flat = cloud;
  for (Index i = 0; i < flat.rows(); ++i) flat.values[2 * i] = 4;
  const std::vector<SampleFile> samples{file(cloud),
                                        file(flat),
                                        file(cloud.moved(0)),
                                        file(cloud.on_grid(1)),
                                        file(cloud.moved(1e30)),
                                        file(normal_points(3, 2, 2)),
                                        file(normal_points(1, 2, 3))};
  for (const SampleFile& a : samples) {
    for (const SampleFile& b : samples) {
      for (const Estimate& estimate : on_cpu(a, b, {.metrics = metrics, .directions = 8, .subsample = 12}).estimates) {
        SCOPED_TRACE(estimate.metric + " of " + a.path.string() + " against " + b.path.string());
        EXPECT_THAT(estimate.method, AllOf(Not(testing::IsEmpty()), Not(HasSubstr(","))));
        EXPECT_TRUE(std::isfinite(estimate.value.value_or(0)));
        EXPECT_TRUE(estimate.value || !estimate.method.contains("against")) << estimate.method;
      }
    }
  }
}

TEST_F(CompareFiles, TheCommandWritesWhatTheLibraryComputesAndKeepsOldResults) {
  const SampleFile a = file(normal_points(200, 3, 1).moved(2));
  const SampleFile b = file(normal_points(300, 3, 2));
  const std::filesystem::path out = scratch.path() / "out";
  const std::string command =
      "compare " + a.path.string() + " " + b.path.string() + " --backend cpu --out " + out.string();
  const Outcome outcome = Program(command + " --columns x2,0 --metrics kl,w2,mean").wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("dim 2: x2, x0"), HasSubstr("mean[1]"), HasSubstr("floor")));
  const std::vector<CsvRow> rows = read_csv(out / "metrics.csv");
  ASSERT_EQ(rows.size(), 4);
  const std::vector<std::string> columns{"x2", "x0"};
  EXPECT_EQ(rows[0].number("value"), on_cpu({a.path, columns}, {b.path, columns}, {}).estimates[0].value);
  EXPECT_EQ(rows[0].text("kind"), "lower_bound");

  const Outcome refused = Program(command).wait();
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(read_csv(out / "metrics.csv").size(), 4);
  EXPECT_EQ(Program(command + " --force").wait().status, 0);
  EXPECT_EQ(read_csv(out / "metrics.csv").size(), 3);
}

TEST_F(CompareFiles, ARunTakesItsReferenceFromNamedColumnsWithWeights) {
  const Spec spec = load_spec({}, {{"potential", "gaussian"},
                                   {"dim", "1"},
                                   {"init", "point"},
                                   {"steps", "0"},
                                   {"step_size", "0.1"},
                                   {"backend", "cpu"},
                                   {"reference", file("label;y;w\nfirst;3,0;1\nsecond;0,0;3\n").path.string()},
                                   {"reference_columns", "1"},
                                   {"reference_weights", "w"}});
  Ensemble ensemble(spec);
  EXPECT_NEAR(measured(ensemble, "w1").value, 0.75, 1e-12);
}

}  // namespace
}  // namespace mixula::test
