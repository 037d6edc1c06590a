// Targets and starts that hide their mass, their scale or their flat directions.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "model/problem.hpp"
#include "support/backends.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

class AwkwardTarget : public OnEachPlatform {};

TEST_P(AwkwardTarget, AStartThatWasAskedForIsStepZeroUnderALearntPreconditioner) {
  const std::int64_t dim = sized(50, 3);
  Spec spec = here({.potential = {"mixture", {{"centres", {-3, 3}}, {"scales", {0.3, 1}}, {"weights", {0.7, 0.3}}}},
                    .init = {"target"},
                    .dim = dim,
                    .chains = sized(1000, 100),
                    .step_size = 0.01});
  const std::vector<double> drawn = Ensemble(spec).states();
  spec.preconditioner = {"dense", {{"warm_up", 20}}};
  Ensemble ensemble(spec);
  EXPECT_EQ(ensemble.states(), drawn);
  const Figures first = measured(ensemble, "mode_weights");
  EXPECT_NEAR(first.value, 0.7, 4.5 * first.error);
}

TEST_P(AwkwardTarget, AConstantInTheEnergyChangesNoDistance) {
  const auto kl_with = [&](double constant) {
    Ensemble ensemble(here({.potential = {"formula", {{"energy", "c + x[0]^2/2 + x[1]^2/2"}, {"c", constant}}},
                            .chains = 1024,
                            .step_size = 0.01}));
    return measured(ensemble, "kl");
  };
  const Figures plain = kl_with(0);
  EXPECT_NEAR(kl_with(1e9).value, plain.value, plain.floor);
}

MIXULA_ON_EACH_PLATFORM(AwkwardTarget);

TEST(WarmStart, IsTheDefaultOnlyWhereNoStartWasGivenAndSaysSo) {
  Spec spec{.potential = {"gaussian", {{"mean", 50}}}, .preconditioner = {"diagonal"}, .dim = 2, .step_size = 0.01};
  Ensemble warm(spec);
  EXPECT_EQ(warm.spec().init.name, "warm");
  EXPECT_NEAR(measured(warm, "mean").value, 50, 0.2);
  spec.init = {"point", {{"at", 100}}};
  EXPECT_THAT(Ensemble(spec).states(), testing::Each(100));
  spec.init = {"warm"};
  spec.preconditioner = {"none"};
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("needs a preconditioner"));
}

TEST(NarrowWell, CountsInTheDistanceToTheTarget) {
  Ensemble ensemble({.potential = {"radial", {{"energy", "r^2/2-12*exp(-((r-2)/0.0005)^2)"}}},
                     .init = {"gaussian", {{"sigma", 1}}},
                     .dim = 3,
                     .step_size = 1e-9});
  const Figures kl = measured(ensemble, "kl");
  EXPECT_NEAR(kl.value, 2.97, 4.5 * kl.error + 0.005);
}

// The truth is the midpoint rule, on a grid that is fine around the well since the test knows where that is.
TEST(NarrowWell, HasItsMassWhateverItsPlaceWidthAndShape) {
  using Shape = std::pair<const char*, double (*)(double)>;
  const std::array<Shape, 3> shapes{Shape{"exp(-((x - c)/w)^2)", [](double t) { return std::exp(-t * t); }},
                                    Shape{"1/(1 + ((x - c)/w)^2)^3", [](double t) { return std::pow(1 + t * t, -3); }},
                                    Shape{"(tanh(4*(x - c + w)/w) - tanh(4*(x - c - w)/w))/2", [](double t) {
                                            return (std::tanh(4 * (t + 1)) - std::tanh(4 * (t - 1))) / 2;
                                          }}};
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const auto& [text, shape] = shapes[trial % shapes.size()];
    const double centre = draw_uniform(random, -3, 3);
    const double width = std::pow(10, draw_uniform(random, -7, -3));
    const double depth = centre * centre / 2 - std::log(width);
    double mass = std::sqrt(2 * std::numbers::pi);
    double moment = 0;
    for (int i = -20000; i < 20000; ++i) {
      const double t = (i + 0.5) / 500;
      const double x = centre + width * t;
      const double extra = std::exp(-x * x / 2) * std::expm1(depth * shape(t)) * width / 500;
      mass += extra;
      moment += extra * x;
    }
    const Component potential{
        "separable", {{"energy", fmt::format("x^2/2 - a*{}", text)}, {"a", depth}, {"c", centre}, {"w", width}}};
    const model::Problem problem = model::resolve({.potential = potential, .dim = 1, .auto_step_size = true});
    EXPECT_NEAR(problem.laws.coordinate->mean(), moment / mass, 1e-4) << text << " " << centre << " " << width;
  }
}

Theory theory_of_formula(const std::string& energy) {
  return theory_of({.potential = {"formula", {{"energy", energy}}}, .dim = 10});
}

TEST(FlatDirection, IsNotDissipativeAndNoTheoremApplies) {
  for (const char* energy : {"sum(j, 1, d - 1, (x[j] - x[j-1])^2/2)", "sum(j, 1, d - 1, (x[j] + 1.3*x[j-1])^2)",
                             "sum(j, 1, d - 1, (x[j] - x[j-1])^4)"}) {
    const Theory theory = theory_of_formula(energy);
    EXPECT_EQ(theory.assumptions.dissipativity.verdict, Verdict::fails) << energy;
    EXPECT_THAT(theory.assumptions.dissipativity.note, HasSubstr("cannot be normalised"));
    for (const Theorem& theorem : theory.theorems) EXPECT_FALSE(theorem.obstacles.empty()) << theorem.id;
  }
}

TEST(FlatDirection, AWeakerPushAlongItSetsBeta) {
  const std::string chain = "sum(j, 1, d - 1, (x[j] + x[j-1])^2/2) + ";
  EXPECT_EQ(theory_of_formula(chain + "sqrt(1 + x[0]^2)").assumptions.dissipativity.beta, 1);
  const Dissipativity pinned = theory_of_formula(chain + "1e-6*x[0]^2").assumptions.dissipativity;
  EXPECT_TRUE(pinned.holds());
  EXPECT_EQ(pinned.beta, 2);
}

}  // namespace
}  // namespace mixula::test
