#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "model/problem.hpp"
#include "model/schedule.hpp"
#include "model/special.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

model::Problem problem_of(const Component& potential, std::int64_t dim = 4) {
  return model::resolve({.potential = potential, .dim = dim, .step_size = 1e-3});
}

TEST(TabulatedLaw, MatchesQuadratureOnEveryTarget) {
  for (const CsvRow& row : reference_table("targets.csv")) {
    SCOPED_TRACE(describe(row));
    const model::Problem problem = problem_of(potential_of(row), row.whole("d"));
    EXPECT_NEAR(std::pow(problem.laws.coordinate_sd, 2) * row.number("d") / row.number("E_r2"), 1, 1e-6);
    if (!problem.laws.radius) continue;
    for (const auto& [column, share] : {std::pair{"q01", 0.01}, std::pair{"q10", 0.1}, std::pair{"q50", 0.5},
                                        std::pair{"q90", 0.9}, std::pair{"q99", 0.99}}) {
      const double radius = problem.laws.radius->value_at_score(model::normal_score(share, 1 - share));
      EXPECT_NEAR(radius / row.number(column), 1, 2e-6) << column;
    }
  }
}

TEST(TabulatedLaw, GivesANormalItsOwnScoresAtAnyScale) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 20; ++trial) {
    const double sigma = std::pow(10, draw_uniform(random, -8.0, 8.0));
    const model::Problem problem = model::resolve(
        {.potential = {"gaussian", {{"sigma", sigma}, {"mean", 3 * sigma}}}, .dim = 1, .step_size = sigma * sigma});
    const model::TabulatedLaw& law = problem.laws.coordinate.value();
    for (int half = -16; half <= 16; ++half) {
      const double z = half / 2.0;
      EXPECT_NEAR(law.value_at_score(z) / sigma, 3 + z, 1e-6);
      EXPECT_NEAR(law.score_of(law.chart().position_of((3 + z) * sigma)), z, 1e-6);
    }
  }
}

TEST(TabulatedLaw, FindsTheThinShellOfAMillionDimensions) {
  const model::TabulatedLaw law = problem_of({"gaussian"}, 1'000'000).laws.radius.value();
  EXPECT_NEAR(law.mean_square(), 1e6, 1e-2);
  EXPECT_NEAR(law.value_at_score(1) - law.value_at_score(-1), std::numbers::sqrt2, 1e-4);
}

// U = c r^2 (r^2 - a^2)^2 has wells at 0 and a, and Laplace's method gives their masses.
TEST(TabulatedLaw, FindsANarrowWellBeyondAHighBarrier) {
  std::mt19937_64 random(10);
  for (int trial = 0; trial < 20; ++trial) {
    const double a = draw_uniform(random, 3.0, 12.0);
    const double c = draw_uniform(random, 1.0, 50.0);
    const Component wells{"power-mix", {{"exponents", {2, 4, 6}}, {"weights", {c * a * a * a * a, -2 * c * a * a, c}}}};
    EXPECT_NEAR(problem_of(wells, 3).laws.radius.value().mean_square() / (a * a), 1, 0.01) << a << " " << c;
    EXPECT_NEAR(problem_of(wells, 1).laws.coordinate.value().mean_square() / (a * a), 0.5, 0.01) << a << " " << c;
  }
}

TEST(Defaults, TheStartHasVarianceOneOverL) {
  const auto smoothness = [](const Component& potential) { return std::pow(problem_of(potential).start.sigma, -2); };
  EXPECT_NEAR(smoothness({"gaussian", {{"sigma", 0.5}}}), 4, 1e-12);
  EXPECT_NEAR(smoothness({"gaussian", {{"sigma", 2}}}), 1, 1e-12);
  EXPECT_NEAR(smoothness({"power-mix", {{"exponents", {2.5, 3}}, {"weights", {1, 0.5}}}}), 6.75, 1e-12);
  EXPECT_NEAR(smoothness({"power-mix", {{"exponents", 1.5}}}), 1.5 * std::numbers::sqrt2, 1e-12);
  EXPECT_NEAR(smoothness({"linear-tails", {{"exponents", {1, 2}}}}), 2, 1e-12);
  EXPECT_NEAR(smoothness({"double-well"}), 3, 1e-12);
  EXPECT_NEAR(smoothness({"ripple"}), 9.05, 0.01);
  EXPECT_NEAR(smoothness({"gen-gaussian", {{"p", 1.5}}}), 2, 1e-12);
}

TEST(Defaults, ACountOfMeasurementsGivesThatManySteps) {
  EXPECT_THAT(model::measuring_steps({.steps = 1000, .measure_at = 5}), ElementsAre(0, 1, 10, 100, 1000));
  EXPECT_THAT(model::measuring_steps({.steps = 9, .measure_at = std::vector<std::int64_t>{5, 2, 5}}),
              ElementsAre(2, 5, 9));
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 500; ++trial) {
    const auto steps = std::int64_t(random() % (Seed{2} << (random() % 40)));
    const auto count = std::int64_t(1 + random() % 60);
    const std::vector<std::int64_t> found = model::measuring_steps({.steps = steps, .measure_at = count});
    EXPECT_EQ(found.size(), std::min(count, steps + 1)) << steps << " " << count;
    EXPECT_EQ(found.back(), steps);
  }
}

Spec far_from_the_origin() {
  return {.potential = {"gaussian", {{"mean", 1e6}}},
          .init = {"point", {{"at", 1e6}}},
          .dim = 1,
          .chains = 16384,
          .step_size = 1e-4,
          .backend = Backend::cpu};
}

TEST(ChoiceOfPrecision, AStateTooCoarseForItsNoiseGetsFloat64) {
  Ensemble ensemble(far_from_the_origin());
  EXPECT_EQ(ensemble.spec().precision, Precision::float64);
  ensemble.advance(5000);
  const Figures variance = measured(ensemble, "variance");
  EXPECT_NEAR(variance.value, 1 - std::exp(-1), 4.5 * variance.error);
}

TEST(ChoiceOfPrecision, ForcingFloat32OnItIsRefusedWithTheReason) {
  Spec spec = far_from_the_origin();
  spec.precision = Precision::float32;
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), AllOf(HasSubstr("too coarse"), HasSubstr("float64")));
}

TEST(ChoiceOfPrecision, APerfectSampleFarFromTheOriginStillReadsAsOne) {
  for (const double mean : {8.0, 100.0, 1e4}) {
    for (const auto& [dim, chains] : {std::pair{1, 1'000'000}, std::pair{1, 4096}, std::pair{100, 4096}}) {
      Ensemble ensemble({.potential = {"gaussian", {{"mean", mean}}},
                         .scheme = {"tamed-coordinate"},
                         .init = {"target"},
                         .dim = dim,
                         .chains = chains,
                         .step_size = 0.5,
                         .backend = Backend::cpu});
      const Figures kl = measured(ensemble, "kl");
      EXPECT_LT(kl.value, 3 * kl.floor) << mean << " " << dim << " " << chains;
    }
  }
}

TEST(ChoiceOfPrecision, OrdinaryRunsGetFloat32) {
  EXPECT_EQ(problem_of({"power-mix"}, 1'000'000).spec.precision, Precision::float32);
  EXPECT_EQ(problem_of({"linear-tails"}, 1000).spec.precision, Precision::float32);
}

// |grad U|^2 is past the largest float, and a tamed chain would stand still.
TEST(ChoiceOfPrecision, AGradientThatOverflowsGetsFloat64) {
  Ensemble ensemble({.potential = {"gen-gaussian", {{"p", 20}}},
                     .scheme = {"tamed"},
                     .init = {"point", {{"at", 30}}},
                     .dim = 4,
                     .chains = 64,
                     .step_size = 0.001});
  ensemble.advance(100);
  EXPECT_LT(measured(ensemble, "r2").value, 8);
}

// The start is tame, but a large step holds these chains where the gradient overflows.
TEST(ChoiceOfPrecision, TamedChainsOnSteepWallsMatchFloat64) {
  for (const char* scheme : {"tamed", "tamed-coordinate"}) {
    for (const Component& potential :
         {Component{"gen-gaussian", {{"p", 30}}}, Component{"power-mix", {{"exponents", 50}}}}) {
      Spec spec{.potential = potential, .scheme = {scheme}, .dim = 10, .step_size = 0.5, .backend = Backend::cpu};
      const auto r2 = [&] {
        Ensemble ensemble(spec);
        ensemble.advance(300);
        return measured(ensemble, "r2");
      };
      const Figures chosen = r2();
      spec.precision = Precision::float64;
      EXPECT_NEAR(chosen.value, r2().value, 4.5 * std::numbers::sqrt2 * chosen.error)
          << scheme << " " << potential.name;
    }
  }
}

TEST(Warnings, AnUnstableGaussianStepNamesTheLimit) {
  Spec spec{.potential = {"gaussian", {{"sigma", 0.5}}}, .dim = 2, .step_size = 0.5};
  EXPECT_THAT(model::resolve(spec).warnings, ElementsAre(HasSubstr("below 0.5")));
  spec.step_size = 0.49;
  EXPECT_THAT(model::resolve(spec).warnings, ElementsAre());
}

}  // namespace
}  // namespace mixula::test
