// The step, the preconditioner and the precision that a run chooses for itself.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/backends.hpp"
#include "support/coupled.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

Spec automatic(Component potential, std::int64_t dim, Component scheme = {"ula"}) {
  return {.potential = std::move(potential),
          .scheme = std::move(scheme),
          .dim = dim,
          .auto_step_size = true,
          .backend = Backend::cpu};
}

void expect_moments(Ensemble& ensemble, const std::vector<double>& means, const std::vector<double>& variances,
                    double bias) {
  const std::vector<Estimate> found = ensemble.measure({"mean", "variance"});
  for (std::size_t j = 0; j < means.size(); ++j) {
    const Figures mean(found[j]);
    const Figures variance(found[means.size() + j]);
    EXPECT_NEAR(mean.value, means[j], 4.5 * mean.error) << j;
    EXPECT_NEAR(variance.value, variances[j], 4.5 * variance.error + bias * variances[j]) << j;
  }
}

class Tuning : public OnEachPlatform {};

// The widths differ by 10^5 and the correlation is 0.999. float32 cannot hold a mean that is 10^4 widths out.
TEST_P(Tuning, ALearntPreconditionerCrossesABadlyScaledGaussian) {
  Spec spec = here(automatic(
      {"gaussian", {{"mean", {10, -300}}, {"covariance", Parameter::matrix({{1e-6, 0.0999}, {0.0999, 1e4}})}}}, 2));
  spec.preconditioner = {"dense"};
  spec.chains = sized(8192, 512);
  spec.potential.parameters["mean"] = {platform().precision == Precision::float32 ? 0.01 : 10, -300};
  Ensemble ensemble(spec);
  EXPECT_THAT(ensemble.warnings(), IsEmpty());
  EXPECT_NEAR(ensemble.spec().step_size, 0.05, 0.002);
  ensemble.advance(100);
  expect_moments(ensemble, spec.potential.parameters["mean"].values, {1e-6, 1e4}, 0.026);
}

MIXULA_ON_EACH_PLATFORM(Tuning);

TEST(Preconditioner, RandomScalesAreLearntFromAnyStart) {
  std::mt19937_64 random(3);
  const auto decades = [&](int span) { return std::pow(10.0, double(random() % (200UL * span)) / 100 - span); };
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    std::vector<double> means(2 + random() % 9);
    std::vector<double> variances;
    for (double& mean : means) mean = std::sqrt(variances.emplace_back(decades(8))) * decades(3);
    Spec spec = automatic({"gaussian", {{"mean", means}, {"covariance", variances}}}, 0, {"mala"});
    spec.preconditioner = {trial % 2 == 0 ? "diagonal" : "dense"};
    spec.init = {trial % 3 == 0 ? "point" : "gaussian"};
    Ensemble ensemble(spec);
    EXPECT_THAT(ensemble.warnings(), IsEmpty());
    ensemble.advance(20);
    expect_moments(ensemble, means, variances, 0);
  }
}

TEST(Preconditioner, DistancesThatRestOnSymmetryBecomeBounds) {
  Spec spec{.potential = {"gaussian"},
            .preconditioner = {"diagonal", {{"covariance", {1, 4}}}},
            .dim = 2,
            .step_size = 0.1,
            .backend = Backend::cpu};
  Ensemble ensemble(spec);
  EXPECT_EQ(measured(ensemble, "kl").kind, Kind::lower_bound);
  spec.escape_radius = 10;
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("escape_radius"));
}

TEST(AutomaticStep, IsATwentiethOfTheNarrowestVariance) {
  EXPECT_NEAR(Ensemble(automatic({"gaussian", {{"covariance", {1, 1e-4, 9}}}}, 0)).spec().step_size, 5e-6, 2e-7);
  EXPECT_NEAR(Ensemble(automatic({"gaussian", {{"sigma", 100}}}, 300)).spec().step_size, 500, 20);
}

TEST(AutomaticStep, DoesNotDependOnTheSeed) {
  Spec preconditioned = automatic({"banana"}, 2);
  preconditioned.preconditioner = {"diagonal"};
  preconditioned.init = {"point"};
  for (Spec spec : {preconditioned, automatic({"funnel"}, 10), automatic({"double-well"}, 2, {"mala"}),
                    automatic({"formula", {{"energy", "(x[0] - m)^2/2 + x[1]^2"}, {"m", 1}}}, 2)}) {
    const double step = Ensemble(spec).spec().step_size;
    for (spec.seed = 1; spec.seed < 4; ++spec.seed) EXPECT_EQ(Ensemble(spec).spec().step_size, step);
  }
}

// The largest curvature of the double well is 3 r^2 - 1, and r^2 / sigma^2 is chi-squared. The quantile of 8192 points
// that is sought has an error of 4% at most.
TEST(AutomaticStep, FollowsAQuantileOfTheStartAndNotItsLuckiestPoint) {
  for (const auto& [dim, chi_squared] : {std::pair{2, 12.477}, {4, 16.977}, {8, 24.414}}) {
    Spec spec = automatic({"double-well"}, dim);
    spec.init = {"gaussian", {{"sigma", 3}}};
    EXPECT_NEAR(Ensemble(spec).spec().step_size * (3 * 9 * chi_squared - 1), 1, 3 * 0.04) << dim;
  }
}

TEST(AutomaticStep, IsStableAtEveryRowOfAFile) {
  const Scratch folder;
  std::string rows;
  for (int i = 0; i < 1000; ++i) rows += i == 900 ? "30.5,0.5\n" : "0.5,1.5\n";
  Spec spec = automatic({"double-well"}, 2);
  spec.chains = 1000;
  spec.init = {"file", {{"path", Parameter(folder.write("start.csv", rows))}}};
  Ensemble ensemble(spec);
  ensemble.advance(100);
  EXPECT_EQ(ensemble.divergence().count, 0);
}

TEST(AutomaticStep, LeavesEverySchemeStableAndNearTheTarget) {
  for (const Component& potential :
       {Component{"double-well"}, Component{"gen-gaussian", {{"p", 1}}}, some_mixture(3)}) {
    for (const CatalogEntry& scheme : catalog().schemes) {
      if (scheme.name == "sgld") continue;
      SCOPED_TRACE(potential.name + " " + std::string(scheme.name));
      Spec spec = automatic(potential, 3, {std::string(scheme.name)});
      spec.init = {"target"};
      spec.chains = 8192;
      Ensemble ensemble(spec);
      const Figures exact = measured(ensemble, "r2");
      ensemble.advance(std::llround(6 / ensemble.spec().step_size));
      EXPECT_NEAR(measured(ensemble, "r2").value, exact.value, 0.07 * exact.value + 4.5 * std::sqrt(2) * exact.error);
    }
  }
}

TEST(AutomaticStep, IsStableAtAFarStart) {
  Spec spec = automatic({"double-well"}, 2);
  spec.init = {"point", {{"at", 30}}};
  spec.steps = 100;
  Ensemble ensemble(spec);
  ensemble.advance(100);
  EXPECT_EQ(ensemble.divergence().count, 0);
  EXPECT_THAT(ensemble.warnings(), Contains(HasSubstr("too few")));
}

TEST(AutomaticStep, MalaIsAcceptedThreeTimesInFour) {
  Spec spec = automatic({"power-mix"}, 50, {"mala"});
  spec.init = {"target"};
  Ensemble ensemble(spec);
  ensemble.advance(20);
  EXPECT_NEAR(measured(ensemble, "acceptance").value, 0.75, 0.05);
}

TEST(AutomaticStep, WarnsOfATargetThatCannotBeNormalised) {
  const Ensemble ensemble(automatic({"formula", {{"energy", "(x[0] - x[1])^2"}}}, 2));
  EXPECT_THAT(ensemble.warnings(), Contains(HasSubstr("not seen to reach")));
}

TEST(ChoiceOfPrecision, ScoutsFindWhereAFormulaTakesTheChains) {
  Spec spec{.potential = {"formula", {{"energy", "(x[0] - m)^2/2 + x[1]^2"}, {"m", 1}}},
            .step_size = 0.01,
            .backend = Backend::cpu};
  EXPECT_EQ(Ensemble(spec).spec().precision, Precision::float32);
  spec.potential.parameters["m"] = 1e6;
  EXPECT_EQ(Ensemble(spec).spec().precision, Precision::float64);
  spec.precision = Precision::float32;
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("use precision = float64"));
}

}  // namespace
}  // namespace mixula::test
