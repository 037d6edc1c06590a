// Lost modes, heavy tails, weights and foreign headers: where a plausible number is easily a wrong one.
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "metrics/reading.hpp"
#include "support/clouds.hpp"
#include "support/files.hpp"
#include "support/floors.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class AwkwardSamples : public testing::Test {
 protected:
  SampleFile file(const std::string& bytes, const std::string& weights = "") {
    return {scratch.write("file" + std::to_string(++files_), bytes), {}, weights};
  }
  static std::vector<Estimate> between(const SampleFile& a, const SampleFile& b, CompareOptions options) {
    options.backend = Backend::cpu;
    options.threads = 1;
    return compare(a, b, options).estimates;
  }
  std::vector<Estimate> between(const Points& a, const Points& b, const CompareOptions& options) {
    return between(SampleFile{scratch.write_sample(a.values, a.dim)}, SampleFile{other.write_sample(b.values, b.dim)},
                   options);
  }
  static Spec two_modes(double narrow_sd, double height) {
    return {.potential = {"formula",
                          {{"energy", "-log(h * exp(-(x[0] - 6)^2 / (2 * s^2)) / s + exp(-(x[0] + 6)^2 / 2))"},
                           {"s", narrow_sd},
                           {"h", height}}},
            .scheme = {"mala"},
            .dim = 1,
            .chains = 1024,
            .step_size = 0.01,
            .backend = Backend::cpu,
            .precision = Precision::float64,
            .reference_steps = 256};
  }

  Scratch scratch;
  Scratch other;

 private:
  int files_ = 0;
};

/// Independent coordinates of Student's law.
Points t_points(Index rows, Index dim, int nu, std::uint64_t seed) {
  const Points normals = normal_points(rows * dim, nu + 1, seed);
  Points points{dim, {}};
  for (Index i = 0; i < normals.rows(); ++i) {
    double squares = 0;
    for (int k = 1; k <= nu; ++k) squares += normals(i, k) * normals(i, k);
    points.values.push_back(normals(i, 0) / std::sqrt(squares / nu));
  }
  return points;
}

TEST_F(AwkwardSamples, AMalaReferenceDoesNotPassWithoutAModeThatItsStartsLeadTo) {
  for (const double sd : {0.3, 0.05}) {
    Ensemble ensemble(two_modes(sd, 1));
    EXPECT_THAT(measured(ensemble, "w2").method, HasSubstr("did not converge")) << sd;
  }
  Ensemble negligible(two_modes(0.3, 1e-12));
  EXPECT_NEAR(measured(negligible, "w2").value, 6, 0.3);
}

TEST_F(AwkwardSamples, AWarmUpKeepsTheChainsOfANarrowMode) {
  Points start = normal_points(1024, 1, 1).moved(1, {-6});
  for (Index i = 0; i < start.rows(); i += 8) start.values[i] = 6 + 0.01 * (start.values[i] + 6);
  Spec spec = two_modes(0.01, 1.0 / 7);
  spec.init = {"file", {{"path", scratch.write_sample(start.values, 1).string()}}};
  spec.preconditioner = {"diagonal"};
  EXPECT_GT(std::ranges::count_if(Ensemble(spec).states(), [](double x) { return x > 0; }), 100);
}

TEST_F(AwkwardSamples, AStartFileIsMatchedByName) {
  const std::string data = file("y,a,draw\n1,1,0\n0,0,1\n1,2,1\n4,0,0\n").path.string();
  const std::string start = file("chain,draw,intercept,a\n0,3.5,1,2\n").path.string();
  const Spec spec{.potential = {"regression", {{"data", data}, {"family", "linear"}, {"sigma", 1}, {"response", "y"}}},
                  .init = {"file", {{"path", start}}},
                  .chains = 1,
                  .step_size = 0.01,
                  .backend = Backend::cpu,
                  .precision = Precision::float64};
  EXPECT_THAT(Ensemble(spec).states(), ElementsAre(1, 2, 3.5));
}

TEST_F(AwkwardSamples, IndicesAreMatchedHoweverTheyAreSpelt) {
  const SampleFile stan = file("b.1.1,b.2.1,b.1.2,b.2.2\n1,2,3,4\n");
  for (const char* header : {"b[1,1];b[1,2];b[2,1];b[2,2]", "b[0, 0];b[0, 1];b[1, 0];b[1, 1]"}) {
    const SampleFile by_rows = file(std::string("sep=;\n") + header + "\n1;3;2;4\n");
    for (const auto& [a, b] : {std::pair{stan, by_rows}, std::pair{by_rows, stan}}) {
      for (const Estimate& estimate : between(a, b, {.metrics = {"w1_marginal"}})) {
        EXPECT_EQ(estimate.value, 0) << header;
        EXPECT_THAT(estimate.method, Not(HasSubstr("by place")));
      }
    }
  }
  SampleFile other = file("p,q,r,s\n1,2,3,4\n");
  other.by_place = true;
  EXPECT_THAT(between(stan, other, {.metrics = {"w1"}})[0].method, HasSubstr("p, q, r, s matched by place"));
}

TEST_F(AwkwardSamples, ColumnsThatCountChainsAndDrawsAreReadOnlyWhenListed) {
  SampleFile arviz = file("chain,draw,mu\n0,0,1.5\n0,1,2.5\n");
  const std::vector<Estimate> means = between(arviz, arviz, {.metrics = {"mean"}});
  ASSERT_EQ(means.size(), 1);
  EXPECT_EQ(means[0].value, 2);
  arviz.columns = {"draw", "mu"};
  EXPECT_EQ(between(arviz, arviz, {.metrics = {"mean"}})[0].value, 0.5);
}

TEST_F(AwkwardSamples, TheErrorOfW2CountsFarPoints) {
  for (const Index rows : {2000, 20000}) {
    Points sample = normal_points(rows, 1, 1);
    sample.values[7] = 1000;
    const Figures w2(between(sample, normal_points(rows, 1, 2), {.metrics = {"w2"}})[0]);
    // A count of one has an error of one, which the root halves.
    EXPECT_NEAR(w2.error / w2.value, 0.5, 0.1) << rows;
  }
  metrics::WeightedMoments values;
  metrics::WeightedMoments squared_errors;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Figures w2(between(t_points(2000, 1, 4, 2 * seed).moved(1.5), normal_points(2000, 1, 2 * seed + 1),
                             {.metrics = {"w2"}})[0]);
    values.add(w2.value);
    squared_errors.add(w2.error * w2.error);
  }
  EXPECT_THAT(std::sqrt(squared_errors.mean() / values.sample_variance()), AllOf(testing::Ge(0.7), testing::Le(1.4)));
}

TEST_F(AwkwardSamples, APerfectSampleWithHeavyTailsSeldomPassesAFloor) {
  const std::vector<std::string> metrics{"w2", "sliced_w2", "bures", "kl_gaussian"};
  FloorPasses passes;
  const auto tally = [&](const std::vector<Estimate>& estimates) {
    for (const Estimate& estimate : estimates) {
      EXPECT_TRUE(estimate.value || estimate.method.contains("too heavy")) << estimate.method;
      passes.add(estimate.metric, estimate);
    }
  };
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Ensemble funnel({.potential = {"funnel"},
                     .init = {"target"},
                     .dim = 4,
                     .chains = 1024,
                     .step_size = 0.01,
                     .seed = seed,
                     .backend = Backend::cpu,
                     .threads = 1,
                     .directions = 16});
    tally(funnel.measure(metrics));
    Spec known_moments = funnel.spec();
    known_moments.potential =
        seed % 2 == 0 ? Component{"student-t", {{"nu", 4.5}}} : Component{"gen-gaussian", {{"p", 0.5}}};
    known_moments.init = {"target"};
    tally(Ensemble(known_moments).measure({"bures", "kl_gaussian"}));
    tally(between(t_points(500, 3, 3, 2 * seed), t_points(500, 3, 3, 2 * seed + 1),
                  {.metrics = metrics, .directions = 16}));
  }
  passes.expect_one_in_twenty_at_most();
}

TEST_F(AwkwardSamples, ADistanceThatNeedsAMissingMomentHasNoValue) {
  Ensemble ensemble({.potential = {"student-t", {{"nu", 1.5}}},
                     .init = {"target"},
                     .dim = 3,
                     .chains = 200,
                     .step_size = 0.1,
                     .backend = Backend::cpu,
                     .beta = 3});
  for (const Estimate& estimate :
       ensemble.measure({"w2", "sliced_w2", "max_sliced_w2", "bures", "kl_gaussian", "sinkhorn", "w2_marginal",
                         "w2_radial", "w_beta_marginal", "w_beta_radial"})) {
    EXPECT_FALSE(estimate.value) << estimate.metric;
    EXPECT_THAT(estimate.method, HasSubstr("no moment"));
  }
  for (const Estimate& estimate : ensemble.measure({"w1_marginal", "w1_radial", "energy_distance", "kl_marginal"}))
    EXPECT_TRUE(estimate.value) << estimate.metric;
}

TEST_F(AwkwardSamples, EffectiveSizeTakesItsChainsFromAnArraysShape) {
  const std::string flat = read_file(scratch.write_sample({0, 2, 4, 6}, 1));
  const std::string shape = "(4, 1), }   ";
  const SampleFile chains = file(std::string(flat).replace(flat.find("(4, 1)"), shape.size(), "(2, 2, 1), }"));
  const std::vector<Estimate> estimates = between(chains, chains, {.metrics = {"rhat", "ess"}});
  EXPECT_NEAR(Figures(estimates[0]).value, std::sqrt(5), 1e-12);
  EXPECT_NEAR(Figures(estimates[1]).value, 2 * (20.0 / 3) / 8, 1e-12);
  EXPECT_FALSE(between(file(flat), chains, {.metrics = {"ess"}})[0].value);
}

TEST_F(AwkwardSamples, WeightedSummariesAreThoseOfTheWeightedLaw) {
  const SampleFile counts = file("x,y,n\n2,0,1000\n0,1,1000\n1,0,6000\n", "n");
  std::vector<double> values;
  for (const Estimate& estimate : between(
           counts, counts,
           {.metrics = {"mean", "covariance", "skewness", "kurtosis", "r2", "quantiles"}, .quantiles = {0.1, 0.87}})) {
    values.push_back(Figures(estimate).value);
    EXPECT_THAT(estimate.method, Not(HasSubstr("thinned")));
  }
  const std::vector<double> exact{1, 0.125,    0.25,  -0.125, 7.0 / 64, 0, 6 / std::sqrt(7),
                                  1, 22.0 / 7, 1.375, 0,      0,        1, 0};
  EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-12), exact));
  const std::vector<Estimate> thinned = between(counts, counts, {.metrics = {"w2", "sliced_w2"}});
  EXPECT_THAT(thinned[0].method, AllOf(HasSubstr("(rows thinned by weight to"), HasSubstr("of 3)")));
  EXPECT_THAT(thinned[1].method, HasSubstr("error and floor from rows thinned"));
}

TEST_F(AwkwardSamples, TheErrorsOfWeightedSummariesMatchTheirSpread) {
  std::map<std::string, std::pair<metrics::WeightedMoments, metrics::WeightedMoments>> tallies;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Points rows{2, {}};
    for (const double x : normal_points(1000, 1, seed).values)
      rows.values.insert(rows.values.end(), {x, std::exp(-x * x)});
    const SampleFile sample{scratch.write_sample(rows.values, 2), {}, "1"};
    for (const Estimate& estimate :
         between(sample, sample, {.metrics = {"mean", "variance", "skewness", "kurtosis", "m_s", "quantiles"}})) {
      tallies[estimate.metric].first.add(Figures(estimate).value);
      tallies[estimate.metric].second.add(std::pow(Figures(estimate).error, 2));
    }
  }
  for (const auto& [metric, tally] : tallies) {
    EXPECT_THAT(std::sqrt(tally.second.mean() / tally.first.sample_variance()),
                AllOf(testing::Ge(0.7), testing::Le(1.4)))
        << metric;
  }
}

}  // namespace
}  // namespace mixula::test
