#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/plain.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

class Stepping : public OnEachPlatform {};

const Component power_mix{"power-mix", {{"exponents", {2.5, 3}}, {"weights", {1, 0.5}}}};

TEST_P(Stepping, EveryPotentialAndSchemeFollowsThePlainLoop) {
  for (const Component& potential : some_potentials()) {
    for (const Component& scheme : some_schemes()) {
      SCOPED_TRACE(potential.name + " " + scheme.name);
      expect_plain_trajectories(here({.potential = potential,
                                      .scheme = scheme,
                                      .dim = 7,
                                      .chains = 70,
                                      .step_size = 0.02,
                                      .seed = 0x1234567890ULL}),
                                10);
    }
  }
}

// One step from a point, since near the kink a path magnifies rounding.
TEST_P(Stepping, TheDefaultGenGaussianFollowsThePlainLoop) {
  for (const double at : {-2.5, 0.0, 0.3}) {
    expect_plain_trajectories(here({.potential = {"gen-gaussian"},
                                    .scheme = {"mala"},
                                    .init = {"point", {{"at", at}}},
                                    .dim = 7,
                                    .chains = 70,
                                    .step_size = 0.5}),
                              1);
  }
}

TEST_P(Stepping, AwkwardSizesFollowThePlainLoop) {
  const std::vector<std::pair<std::int64_t, std::int64_t>> sizes{{1, 4097},  {3, 4097},  {33, 31},    {129, 4097},
                                                                 {1025, 31}, {70001, 1}, {1000000, 1}};
  for (const auto& [dim, chains] : sizes) {
    SCOPED_TRACE(dim);
    const double step_size = 0.02 / std::cbrt(dim);
    const Spec spec = here({.potential = power_mix, .dim = dim, .chains = chains, .step_size = step_size});
    expect_plain_trajectories(spec, 3);
  }
}

TEST_P(Stepping, RandomSpecsFollowThePlainLoop) {
  std::mt19937_64 random(2024);
  const auto below = [&](std::size_t bound) { return std::int64_t(random() % bound); };
  const std::vector<Component> potentials = some_potentials();
  for (int trial = 0; trial < sized(100, 10); ++trial) {
    SCOPED_TRACE(trial);
    expect_plain_trajectories(here({.potential = potentials[below(potentials.size())],
                                    .scheme = {std::string(catalog().schemes[below(3)].name)},
                                    .dim = 1 + below(std::size_t{4} << below(10)),
                                    .chains = 1 + below(150),
                                    .steps = 4,
                                    .step_size = 0.002,
                                    .step_decay = 0.25 * double(below(3)),
                                    .seed = random(),
                                    .first_chain = below(std::size_t{1} << 39U)}),
                              4);
  }
}

// The sizes reach each residence on a GPU, and both layouts on a CPU.
TEST_P(Stepping, EverySchemeFollowsThePlainLoopInEveryShapeHoweverItIsStopped) {
  for (const auto& [dim, chains] :
       {std::pair{2, 131}, std::pair{37, 4100}, std::pair{1100, 3}, std::pair{8301, 2}, std::pair{long_chain(), 1}}) {
    for (const Component& potential : {Component{"gaussian"}, Component{"gaussian", {{"mean", 0.5}}}}) {
      for (const Component& scheme : some_schemes()) {
        // float32 cannot tell such large energies apart, and is refused.
        const bool subtracts_energies = scheme.name == "zeroth-order" || scheme.name == "mala";
        if (subtracts_energies && dim == long_chain() && GetParam().precision == Precision::float32) continue;
        SCOPED_TRACE(scheme.name + " " + std::to_string(dim));
        Spec spec = here({.potential = potential,
                          .scheme = scheme,
                          .init = {"target"},
                          .dim = dim,
                          .chains = chains,
                          .steps = 3,
                          .step_size = scheme.name == "zeroth-order" ? 0.1 / dim : 0.5 / std::cbrt(dim),
                          .step_decay = 0.2});
        if (scheme.name == "zeroth-order") spec.scheme.parameters["mu"] = 1;
        expect_plain_trajectories(spec, 3);

        Ensemble straight(spec);
        straight.advance(3);
        spec.threads = 3;
        Ensemble stopped(spec);
        stopped.advance(1);
        stopped.advance(2);
        EXPECT_EQ(stopped.states(), straight.states());
        EXPECT_EQ(measured(stopped, "acceptance").value, measured(straight, "acceptance").value);
      }
    }
  }
}

TEST_P(Stepping, ChainNumbersCrossThirtyTwoBits) {
  const std::int64_t first_chain = (std::int64_t{1} << 32) - 5;
  expect_plain_trajectories(
      here({.potential = power_mix, .dim = 5, .chains = 12, .step_size = 0.01, .first_chain = first_chain}), 3);
}

TEST_P(Stepping, StepNumbersCrossThirtyTwoBits) {
  Ensemble ensemble(here({.potential = power_mix, .dim = 40, .chains = 1, .step_size = 0.01}));
  const std::vector<double> start = ensemble.states();
  const auto after_one_step_from = [&](std::int64_t step) {
    ensemble.restore(start, step);
    ensemble.advance(1);
    return ensemble.states();
  };
  const std::int64_t late = std::int64_t{1} << 32;
  EXPECT_NE(after_one_step_from(0), after_one_step_from(late));

  std::vector<double> expected = start;
  plain::advance(ensemble.spec(), 0, late - 2, 4, expected);
  ensemble.restore(start, late - 2);
  ensemble.advance(4);
  expect_same_to_rounding(ensemble.states(), expected, ensemble.spec(), 4);
}

TEST_P(Stepping, BitsDoNotDependOnThreadsMeasuringOrStopping) {
  for (const std::int64_t dim : {9, 1100}) {
    Spec spec = here({.potential = power_mix,
                      .scheme = {"tamed"},
                      .dim = dim,
                      .chains = sized(300, 20),
                      .step_size = 0.002,
                      .step_decay = 0.1,
                      .threads = 1});
    Ensemble straight(spec);
    straight.advance(100);

    spec.threads = 3;
    Ensemble stopped(spec);
    for (int step = 0; step < 37; ++step) stopped.advance(1);
    ASSERT_EQ(stopped.measure({"energy", "kl", "sliced_w2"}).size(), 3);
    Ensemble resumed(spec);
    resumed.restore(stopped.states(), stopped.step());
    stopped.advance(63);
    resumed.advance(63);
    EXPECT_EQ(stopped.states(), straight.states());
    EXPECT_EQ(resumed.states(), straight.states());
  }
}

TEST_P(Stepping, ALoneChainEqualsItsRowInAnEnsemble) {
  Spec spec = here({.potential = power_mix, .init = {"target"}, .dim = 100, .chains = 1000, .step_size = 0.005});
  Ensemble all(spec);
  spec.chains = 1;
  spec.first_chain = 999;
  Ensemble last(spec);
  all.advance(10);
  last.advance(10);
  const std::vector<double> states = all.states();
  expect_same_to_rounding(last.states(), std::span(states).last(100), spec, 11);
}

TEST_P(Stepping, EnergyIsThePlainMean) {
  for (const Component& potential : some_potentials()) {
    SCOPED_TRACE(potential.name);
    Ensemble ensemble(here({.potential = potential, .dim = 7, .chains = 70, .step_size = 0.02}));
    const std::vector<double> x = ensemble.states();
    double total = 0;
    for (std::size_t i = 0; i < x.size(); i += 7) total += plain::energy(ensemble.spec().potential, {&x[i], 7});
    EXPECT_NEAR(measured(ensemble, "energy").value, total / 70, 32 * epsilon() * (1 + std::abs(total / 70)));
  }
}

TEST_P(Stepping, TheGradientAtAKinkIsZero) {
  std::vector<Component> kinked{{"linear-tails", {{"exponents", 0.5}}}, {"ripple"}, {"gen-gaussian", {{"p", 1}}}};
  for (const double exponent : {1.0, 1.5, 2.0}) kinked.push_back({"power-mix", {{"exponents", exponent}}});
  for (const Component& potential : kinked) {
    SCOPED_TRACE(potential.name);
    const Spec spec = here({.potential = potential, .init = {"point"}, .dim = 7, .chains = 70, .step_size = 0.02});
    expect_plain_trajectories(spec, 1);
    Ensemble ensemble(spec);
    EXPECT_NEAR(measured(ensemble, "energy").value, plain::energy(ensemble.spec().potential, {}), 8 * epsilon());
  }
}

TEST_P(Stepping, TimeIsTheSumOfTheSteps) {
  for (const double decay : {0.0, 0.5, 1.0}) {
    Ensemble ensemble(here({.potential = {"gaussian"}, .dim = 1, .chains = 1, .step_size = 0.5, .step_decay = decay}));
    ensemble.advance(5000);
    double time = 0;
    for (int k = 1; k <= 5000; ++k) time += 0.5 * std::pow(k, -decay);
    EXPECT_NEAR(ensemble.time(), time, 1e-12 * time);
  }
}

MIXULA_ON_EACH_PLATFORM(Stepping);

TEST(InstructionSets, EachFollowsThePlainLoop) {
  int tried = 0;
  for (const char* set : {"avx512", "avx2", "baseline"}) {
    const Variable chosen("MIXULA_SIMD", set);
    Spec spec{.potential = power_mix, .dim = 1, .chains = 131, .step_size = 0.002, .backend = Backend::cpu};
    if (refusal_of([&] { return Ensemble(spec); }) != "(accepted)") continue;
    ++tried;
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      for (const Component& potential : some_potentials()) {
        for (const std::int64_t dim : {1, 37, 1029}) {
          SCOPED_TRACE(std::string(set) + " " + potential.name + " " + std::to_string(dim));
          spec.precision = precision;
          spec.potential = potential;
          spec.dim = dim;
          expect_plain_trajectories(spec, 3);
        }
      }
      for (const Component& scheme : some_schemes()) {
        for (const std::int64_t chains : {1, 131}) {
          SCOPED_TRACE(std::string(set) + " " + scheme.name);
          expect_plain_trajectories({.potential = power_mix,
                                     .scheme = scheme,
                                     .dim = 70,
                                     .chains = chains,
                                     .step_size = 0.0005,
                                     .backend = Backend::cpu,
                                     .precision = precision},
                                    3);
        }
      }
    }
  }
  EXPECT_GE(tried, 1);
}

}  // namespace
}  // namespace mixula::test
