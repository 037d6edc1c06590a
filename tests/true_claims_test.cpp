// Where an estimator is at the end of what it can know, its value, its kind and its method must still be true.
#include <gmock/gmock.h>

#include <cmath>

#include "support/clouds.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class TrueClaims : public OnEachPlatform {
 protected:
  Figures between(const Points& a, const Points& b, const std::string& metric) {
    return Figures(compare(SampleFile{scratch.write_sample(a.values, a.dim)},
                           SampleFile{other.write_sample(b.values, b.dim)},
                           {.metrics = {metric}, .backend = GetParam().backend, .precision = GetParam().precision})
                       .estimates[0]);
  }

  Scratch scratch;
  Scratch other;
};

// Along the direction of its own mean, a perfect sample would read a KL of dim / 2n and a W2 of sqrt(dim / n).
TEST_P(TrueClaims, TheMeanOfAStartFileIsNoDirectionToJudgeItAlong) {
  const Points points = normal_points(sized(4096, 256), sized(256, 130), 1);
  Ensemble ensemble(here({.potential = {"gaussian"},
                          .init = {"file", {{"path", scratch.write_sample(points.values, points.dim).string()}}},
                          .dim = points.dim,
                          .chains = points.rows(),
                          .step_size = 0.1}));
  const double share = double(points.dim) / double(points.rows());
  EXPECT_LT(measured(ensemble, "kl").value, share / 4);
  EXPECT_LT(measured(ensemble, "w2").value, std::sqrt(share) / 2);
  ensemble.restore(points.moved(1, {1}).values);
  EXPECT_GT(measured(ensemble, "kl").value, measured(ensemble, "kl").floor);
}

// The chains have the potential's law, N(0, I), and the file has N(e_1, I).
TEST_P(TrueClaims, EveryDistanceOfARunIsToItsReferenceFile) {
  const Index rows = sized(8192, 1024);
  Spec spec = here({.potential = {"gaussian"},
                    .init = {"target"},
                    .dim = 2,
                    .chains = rows,
                    .step_size = 0.1,
                    .reference = scratch.write_sample(normal_points(rows, 2, 1).moved(1, {1}).values, 2)});
  Ensemble ensemble(spec);
  for (const auto& [metric, truth] : {std::pair{"kl", 0.5}, {"tv", std::erf(0.5 / std::sqrt(2))}, {"w2", 1}}) {
    const Figures found = measured(ensemble, metric);
    EXPECT_NEAR(found.value, truth, 4.5 * found.error) << metric;
    EXPECT_EQ(found.kind, Kind::lower_bound);
  }
  // Now they have the file's law, which a bound from the potential's density would call wrong.
  spec.potential = {"mixture", {{"centres", {0.0}}}};
  spec.init = {"gaussian", {{"mean", {1, 0}}, {"sigma", 1}}};
  Ensemble moved(spec);
  EXPECT_LT(measured(moved, "kl").value, 3 * measured(moved, "kl").floor);
}

// From a point, W is the root of a moment of the target.
TEST_P(TrueClaims, WassersteinCountsTheTailBeyondTheOutermostChain) {
  for (const auto& [nu, dim, chains] : {std::tuple{2.5, 1, 4096}, {2.1, 3, 100}, {30, 2, 5}}) {
    Ensemble ensemble(here({.potential = {"student-t", {{"nu", nu}}},
                            .init = {"point"},
                            .dim = dim,
                            .chains = chains,
                            .step_size = 0.01}));
    const double truth = std::sqrt(dim * nu / (nu - 2));
    EXPECT_NEAR(measured(ensemble, "w2").value, truth, 1e-3 * truth) << nu;
  }
}

// Under N(0, s^2 I) in three dimensions E r^p = (p + 1)!! s^p, and Z = 4 pi Gamma(3 / p) / p.
TEST_P(TrueClaims, AKlThatRestsOnRarePointsIsWithinItsErrorOrALowerBound) {
  constexpr double sigma = 0.3;
  for (const int power : {4, 12, 20}) {
    double energy = std::pow(sigma, power);
    for (int k = 3; k <= power + 1; k += 2) energy *= k;
    const double truth =
        energy + std::log(4 * pi * std::tgamma(3.0 / power) / power) - 1.5 * (1 + std::log(2 * pi * sigma * sigma));
    for (int seed = 0; seed < sized(20, 1); ++seed) {
      Ensemble ensemble(here({.potential = {"power-mix", {{"exponents", power}}},
                              .init = {"gaussian", {{"sigma", sigma}}},
                              .dim = 3,
                              .step_size = 1e-6,
                              .seed = std::uint64_t(seed)}));
      const Figures kl = measured(ensemble, "kl");
      SCOPED_TRACE(std::to_string(power) + " with seed " + std::to_string(seed));
      EXPECT_LT(kl.value, truth + 4.5 * kl.error);
      EXPECT_TRUE(kl.kind == Kind::lower_bound || kl.value > truth - 4.5 * kl.error) << kl.value;
      EXPECT_TRUE(power > 4 || kl.kind == Kind::exact);
    }
  }
}

TEST_P(TrueClaims, AKlBeyondTheBinsIsFoundFromMomentsOrMarkedAsCapped) {
  const Index rows = sized(4000, 500);
  const Figures normal = between(normal_points(rows, 5, 1).moved(1, {10}), normal_points(rows, 5, 2), "kl");
  EXPECT_NEAR(normal.value, 50, 4.5 * normal.error);
  EXPECT_EQ(normal.kind, Kind::proxy);
  EXPECT_THAT(normal.method, Not(HasSubstr("capped")));

  // The KL of a shifted logistic law grows like the shift, where a Gaussian fit would give its square.
  const Points logistic = logistic_points(sized(4000, 2000), 2, 2);
  const Figures far = between(logistic_points(rows, 2, 1).moved(1, {30}), logistic, "kl");
  EXPECT_THAT(far.method, HasSubstr("capped"));
  EXPECT_EQ(far.kind, Kind::lower_bound);
  EXPECT_THAT(between(logistic_points(rows, 2, 1).moved(1, {2}), logistic, "kl").method, Not(HasSubstr("capped")));
}

TEST_P(TrueClaims, ChainsBetweenTwoFarModesAreAtTheCap) {
  Ensemble ensemble(here({.potential = {"mixture", {{"centres", {-4, 4}}}},
                          .init = {"gaussian", {{"sigma", 1}}},
                          .dim = sized(256, 130),
                          .chains = sized(2048, 256),
                          .step_size = 0.05}));
  for (const char* metric : {"kl", "renyi2", "chi2"})
    EXPECT_THAT(measured(ensemble, metric).method, HasSubstr("capped"));
}

TEST_P(TrueClaims, AnEstimatorThatCannotHoldGivesNoValueAndSaysWhy) {
  const auto expect_none = [](const Figures& found, const char* reason) {
    EXPECT_TRUE(std::isnan(found.value)) << found.method;
    EXPECT_THAT(found.method, HasSubstr(reason));
  };
  expect_none(between(normal_points(500, 20, 1).moved(1.2), normal_points(500, 20, 2), "kl_knn"), "3 dimensions");
  const Index rows = sized(256, 16);
  const Index dim = sized(100, 16);
  expect_none(between(normal_points(rows, dim, 1).moved(0), normal_points(rows, dim, 2), "sinkhorn"), "dimensions");
  Ensemble funnel(here({.potential = {"funnel"}, .init = {"target"}, .dim = 10, .chains = 1024, .step_size = 0.01}));
  expect_none(measured(funnel, "kl_gaussian"), "tails are too heavy");
}

TEST_P(TrueClaims, BuresNeedsNoInverse) {
  Points shares{2, {}};
  for (int i = 0; i < 12; ++i) shares.values.insert(shares.values.end(), {(i % 4 + 1) / 16.0, (15 - i % 4) / 16.0});
  EXPECT_NEAR(between(shares, shares.moved(1, {0.25, -0.25}), "bures").value, 0.353553, 1e-6);
  // To a point, it is the root of the mean square, with the unbiased variance.
  const double to_origin = std::sqrt((2.5 * 2.5 + 13.5 * 13.5 + 2 * 1.25 * 12 / 11) / 256);
  EXPECT_NEAR(between(shares, shares.moved(0), "bures").value, to_origin, 1e-6);
  EXPECT_NEAR(between(shares.moved(0), shares, "bures").value, to_origin, 1e-6);
}

MIXULA_ON_EACH_PLATFORM(TrueClaims);

// Squares of these states leave the range of float32.
TEST(OverflowingCovariance, LeavesTheOtherBoundsTheirValues) {
  Ensemble ensemble({.potential = {"gaussian", {{"sigma", 1e20}, {"mean", 1e8}}},
                     .scheme = {"smoothed"},
                     .preconditioner = {"diagonal"},
                     .dim = 2,
                     .chains = 64,
                     .step_size = 0.001,
                     .seed = 697,
                     .backend = Backend::cpu});
  for (const char* metric : {"kl", "renyi2"}) EXPECT_TRUE(std::isfinite(measured(ensemble, metric).value)) << metric;
  ensemble.restore(normal_points(64, 2, 1).moved(3e20).values);
  const Figures kl = measured(ensemble, "kl");
  const Figures w2 = measured(ensemble, "w2");
  EXPECT_NEAR(kl.value, 8 - std::log(9), 4.5 * kl.error);
  EXPECT_NEAR(w2.value, 2e20 * std::sqrt(2), 4.5 * w2.error);
}

}  // namespace
}  // namespace mixula::test
