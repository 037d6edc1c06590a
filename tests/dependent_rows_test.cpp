// Rows that resemble their neighbours: the draws of a chain, interleaved chains, superchains and ordered files.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "metrics/reading.hpp"
#include "support/clouds.hpp"
#include "support/files.hpp"
#include "support/floors.hpp"
#include "support/thread_ranks.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Standard normal rows, each with this correlation to the one `lag` before it.
Points autoregressive(Index rows, Index dim, double correlation, std::uint64_t seed, Index lag = 1) {
  Points points = normal_points(rows, dim, seed);
  for (Index i = lag * dim; i < rows * dim; ++i) {
    points.values[i] =
        float(correlation * points.values[i - lag * dim] + std::sqrt(1 - correlation * correlation) * points.values[i]);
  }
  return points;
}

class DependentFiles : public testing::Test {
 protected:
  std::vector<Estimate> between(const Points& a, const Points& b, const std::vector<std::string>& metrics) {
    return compare(SampleFile{scratch.write_sample(a.values, a.dim)}, SampleFile{other.write_sample(b.values, b.dim)},
                   {.metrics = metrics, .backend = Backend::cpu, .threads = 1, .directions = 8})
        .estimates;
  }

  Scratch scratch;
  Scratch other;
};

TEST_F(DependentFiles, TheErrorsOfMomentsAndDistancesMatchTheirSpread) {
  std::map<std::string, std::pair<metrics::WeightedMoments, metrics::WeightedMoments>> tallies;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    for (const Estimate& estimate :
         between(autoregressive(4000, 1, 0.9, 2 * seed).moved(1, {1}), normal_points(1000, 1, 2 * seed + 1),
                 {"mean", "variance", "covariance", "r2", "w2"})) {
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

TEST_F(DependentFiles, NoDistanceCallsACorrectSamplerWrong) {
  FloorPasses passes;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    // Half of them are eight chains whose draws take turns.
    const Points chains = autoregressive(1200, 2, seed % 2 == 0 ? 0.8 : 0.6, 2 * seed, seed % 2 == 0 ? 1 : 8);
    const Points exact = normal_points(200, 2, 2 * seed + 1);
    for (const Estimate& estimate : between(seed % 4 < 2 ? chains : exact, seed % 4 < 2 ? exact : chains,
                                            {"kl", "tv", "renyi2", "w1", "w2", "w2_marginal", "w2_radial", "sliced_w2",
                                             "kl_projected", "kl_gaussian", "bures", "mmd", "energy_distance"})) {
      passes.add(estimate.metric, estimate);
    }
  }
  passes.expect_one_in_twenty_at_most();
}

TEST_F(DependentFiles, AWrongSamplerIsStillSeen) {
  const Points exact = normal_points(4000, 5, 1);
  const Points chain = autoregressive(4000, 5, 0.9, 2);
  for (const Points& wrong : {chain.moved(1, {0.8}), chain.moved(1.3)}) {
    for (const Estimate& estimate : between(wrong, exact, {"kl", "w2", "sliced_w2"})) {
      EXPECT_GT(estimate.value, estimate.floor) << estimate.metric;
      EXPECT_THAT(estimate.method, HasSubstr("the sample's 4000 dependent rows"));
    }
  }
}

// The sample is worth a handful of draws, yet none of a perfect sampler's would lie out there.
TEST_F(DependentFiles, AChainThatIsStuckFarAwayDoesNotHideBehindItsOwnDependence) {
  Points chains = normal_points(4000, 5, 1);
  for (Index i = 3000; i < 4000; ++i) chains.values[5 * i] += 10;
  for (const Estimate& estimate : between(chains, normal_points(4000, 5, 2), {"kl", "tv"}))
    EXPECT_GT(estimate.value, 3 * Figures(estimate).floor) << estimate.metric;
}

TEST_F(DependentFiles, OneSlowCoordinateAmongManyGetsItsOwnError) {
  constexpr Index rows = 8000;
  Points points = normal_points(rows, 40, 1);
  const Points slow = autoregressive(rows, 1, 0.95, 2);
  for (Index i = 0; i < rows; ++i) points.values[i * 40 + 33] = slow.values[i];
  const std::vector<Estimate> means = between(points, normal_points(100, 40, 3), {"mean"});
  EXPECT_NEAR(Figures(means[33]).error / std::sqrt(39.0 / rows), 1, 0.4);
  EXPECT_NEAR(Figures(means[0]).error / std::sqrt(1.0 / rows), 1, 0.1);
}

TEST_F(DependentFiles, IndependentRowsStaySoInAHeavyTailAndWhenSorted) {
  Points heavy = normal_points(4000, 50, 1);
  const Points divisors = normal_points(4000, 50, 2);
  for (std::size_t i = 0; i < heavy.values.size(); ++i) heavy.values[i] /= divisors.values[i];
  Points sorted = normal_points(4000, 1, 3);
  std::ranges::sort(sorted.values);
  for (const Points& points : {heavy, sorted})
    EXPECT_THAT(between(points, points, {"w1"})[0].method, Not(HasSubstr("dependent")));
}

class DependentChains : public OnEachPlatform {
 protected:
  [[nodiscard]] Spec starting_from(const Points& points, const Component& potential = {"gaussian"}) const {
    return here({.potential = potential,
                 .init = {"file", {{"path", scratch.write_sample(points.values, points.dim).string()}}},
                 .dim = points.dim,
                 .chains = points.rows(),
                 .step_size = 0.1,
                 .threads = 1});
  }

  Scratch scratch;
};

TEST_P(DependentChains, SuperchainsCountAsOneChainUntilTheyHaveForgottenTheirStart) {
  Spec spec = here(
      {.potential = {"gaussian"}, .scheme = {"mala"}, .init = {"target"}, .dim = 3, .chains = 64, .step_size = 0.5});
  Ensemble founders(spec);
  spec.superchain_size = sized(64, 8);
  spec.chains *= spec.superchain_size;
  Ensemble ensemble(spec);
  const Figures kl = measured(ensemble, "kl");
  EXPECT_EQ(kl.floor, measured(founders, "kl").floor);
  EXPECT_LT(kl.value, kl.floor);
  // Its variance is 6 for each superchain, whose estimate from 64 of them has a relative error of 0.3.
  EXPECT_NEAR(measured(ensemble, "r2").error, std::sqrt(6.0 / 64), 3 * 0.15 * std::sqrt(6.0 / 64));
  ensemble.advance(30);
  EXPECT_LT(measured(ensemble, "kl").floor, kl.floor / 4);
  EXPECT_THAT(measured(ensemble, "kl").method, Not(HasSubstr("dependent")));
}

TEST_P(DependentChains, AFileOrderedByModeIsReadWholeAndIsUnderTheFloor) {
  Points points = normal_points(sized(40000, 1000), 3, 1);
  for (Index i = 0; i < points.rows(); ++i) points.values[3 * i] += 2 * i < points.rows() ? -4 : 4;
  Ensemble ensemble(starting_from(points, {"mixture", {{"centres", Parameter::matrix({{-4, 0, 0}, {4, 0, 0}})}}}));
  EXPECT_LT(std::abs(measured(ensemble, "kl").value), 100 / double(points.rows()));
  EXPECT_THAT(measured(ensemble, "mmd").method, HasSubstr("too few independent rows"));
  for (const char* metric : {"kl", "w2"}) EXPECT_LT(measured(ensemble, metric).value, measured(ensemble, metric).floor);
}

TEST_P(DependentChains, ACorrelatedReferenceRaisesTheFloorOfARun) {
  const auto floor_against = [&](const Points& reference) {
    Ensemble ensemble(here({.potential = {"gaussian"},
                            .init = {"target"},
                            .dim = 1,
                            .chains = 2000,
                            .step_size = 0.1,
                            .reference = scratch.write_sample(reference.values, 1)}));
    return measured(ensemble, "w2").floor;
  };
  // The variances of the two means add up to (1 + 19) / 2000 in place of 2 / 2000.
  EXPECT_NEAR(floor_against(autoregressive(2000, 1, 0.9, 1)) / floor_against(normal_points(2000, 1, 1)), std::sqrt(10),
              0.4 * std::sqrt(10));
}

TEST_P(DependentChains, NeitherRanksNorEarlierMeasurementsChangeAnEstimate) {
  const Spec spec = starting_from(autoregressive(sized(1501, 601), 2, 0.6, 1).moved(1.5));
  const std::vector<std::string> metrics{"r2", "mean", "kl", "w2", "mmd", "fisher"};
  Ensemble alone(spec);
  static_cast<void>(alone.measure(metrics));
  alone.advance(1);
  const std::vector<Estimate> expected = alone.measure(metrics);
  const auto work = [&](Ranks& ranks) {
    Ensemble shared(spec, &ranks);
    shared.advance(1);
    for (std::size_t i = 0; const Estimate& estimate : shared.measure(metrics)) {
      const Figures wanted(expected[i++]);
      EXPECT_THAT(estimate.method, AllOf(wanted.method, HasSubstr("dependent")));
      EXPECT_NEAR(Figures(estimate).value, wanted.value, std::sqrt(epsilon())) << estimate.metric;
      EXPECT_NEAR(Figures(estimate).error, wanted.error, std::sqrt(epsilon())) << estimate.metric;
    }
  };
  EXPECT_THAT(on_ranks(3, work), testing::Each(""));
}

MIXULA_ON_EACH_PLATFORM(DependentChains);

}  // namespace
}  // namespace mixula::test
