// Moments of the gradient and of modes, and what the chains' draws over time give.
#include <gmock/gmock.h>

#include <cmath>

#include "metrics/chain_history.hpp"
#include "support/clouds.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

class Moments : public OnEachBench {
 protected:
  static void expect_within_errors(const Estimate& estimate, double truth) {
    EXPECT_NEAR(Figures(estimate).value, truth, 4.5 * Figures(estimate).error) << estimate.metric;
    EXPECT_LT(Figures(estimate).error, 0.1 * std::max(truth, 1.0)) << estimate.metric;
  }

  /// ULA here is an autoregression with the factor 0.8, whose stationary variance is 1 / 0.9.
  [[nodiscard]] Spec autoregression() const {
    return here({.potential = {"gaussian", {{"mean", 3}}},
                 .dim = 2,
                 .chains = sized(4096, 512),
                 .steps = 120,
                 .step_size = 0.2,
                 .metrics = {"mean_avg", "variance_avg", "r2_avg", "ess", "rhat"},
                 .thin = 2});
  }
};

TEST_P(Moments, GradientMomentsMeetTheirClosedForms) {
  Ensemble gaussian(here({.potential = {"gaussian", {{"sigma", 2}}}, .init = {"target"}, .dim = 3, .step_size = 0.1}));
  const std::vector<Estimate> found = gaussian.measure({"grad_norm", "grad_norm2", "virial"});
  expect_within_errors(found[0], std::sqrt(2 / pi));
  expect_within_errors(found[1], 0.75);
  expect_within_errors(found[2], 3);
  Ensemble banana(here({.potential = {"banana"}, .init = {"target"}, .dim = 5, .step_size = 0.1}));
  expect_within_errors(banana.measure({"virial"})[0], 5);
}

TEST_P(Moments, ModeWeightsAreTheMixturesEvenWhereItsComponentsOverlap) {
  const Component mixture{
      "mixture",
      {{"centres", {-0.5, 0.5, 3}}, {"weights", {5, 3, 2}}, {"scales", {1, 2, 0.5}}, {"exponents", {2, 1, 4}}}};
  Ensemble ensemble(here({.potential = mixture, .init = {"target"}, .dim = 2, .step_size = 0.1}));
  const std::vector<Estimate> found = ensemble.measure({"mode_weights"});
  ASSERT_EQ(found.size(), 3);
  for (const auto& [k, weight] : {std::pair{0, 0.5}, std::pair{1, 0.3}, std::pair{2, 0.2}})
    expect_within_errors(found[k], weight);
  Ensemble other(here({.potential = {"gaussian"}, .dim = 2, .chains = 8, .step_size = 0.1}));
  EXPECT_EQ(measured(other, "mode_weights").method, "needs a mixture");
}

TEST_P(Moments, NestedRhatAgreesWithArviz) {
  const Points draws = stored("reference").points;
  for (const Index size : {3, 1}) {
    const backend::Matrix states = put({3, std::vector<double>(27)});
    const Spec spec{.burn_in = 0, .superchain_size = size};
    metrics::ChainHistory history({device(), workspace(), spec, states});
    for (Index draw = 0; draw < 9; ++draw) {
      std::vector<double> values;
      values.reserve(states.size());
      for (Index i = 0; i < states.size(); ++i) values.push_back(draws(i / 3 * 9 + draw, i % 3));
      upload(device(), values, states);
      history.record();
    }
    const metrics::Readings found = history.nested_rhat();
    for (Index j = 0; j < 3; ++j) {
      expect_stored("rhat[" + std::to_string(j) + "] in superchains of " + std::to_string(size), found[j].value);
    }
  }
}

TEST_P(Moments, TimeAveragesAndEffectiveSizeMeetAnAutoregression) {
  const Spec spec = autoregression();
  Ensemble ensemble(spec);
  EXPECT_EQ(ensemble.spec().burn_in, 60);
  ensemble.advance(61);
  EXPECT_THAT(measured(ensemble, "r2_avg").method, HasSubstr("no draw"));
  ensemble.advance(59);
  const std::vector<Estimate> found = ensemble.measure(spec.metrics);
  EXPECT_THAT(found[0].method, HasSubstr("30 draws"));
  expect_within_errors(found[0], 3);
  expect_within_errors(found[2], 1 / 0.9);
  expect_within_errors(found[4], 2 * (9 + 1 / 0.9));
  double inflation = 1;
  for (int lag = 1; lag < 30; ++lag) inflation += 2 * (1 - lag / 30.0) * std::pow(0.64, lag);
  expect_within_errors(found[5], double(spec.chains) * 30 / inflation);

  Ensemble at_once(spec);
  at_once.advance(120);
  EXPECT_EQ(measured(at_once, "variance_avg").value, found[2].value) << "the draws do not follow the legs";
  at_once.restore(at_once.states(), 120);
  EXPECT_THAT(measured(at_once, "r2_avg").method, HasSubstr("no draw"));
}

TEST_P(Moments, SuperchainsShowWhetherTheStartIsForgotten) {
  Spec spec = autoregression();
  spec.metrics = {};
  spec.superchain_size = 16;
  Ensemble ensemble(spec);
  const std::vector<double> start = ensemble.states();
  EXPECT_EQ(start[0], start[30]);
  EXPECT_NE(start[0], start[32]);
  ensemble.advance(2);
  const double remembered = std::pow(0.8, 4) / ((1 - std::pow(0.8, 4)) / 0.9);
  expect_within_errors(ensemble.measure({"rhat"})[0], std::sqrt(1 + 1.0 / 16 + remembered));
  EXPECT_GT(measured(ensemble, "rhat").value, measured(ensemble, "rhat").floor);
  ensemble.advance(60);
  expect_within_errors(ensemble.measure({"rhat"})[0], std::sqrt(1 + 1.0 / 16));
}

MIXULA_ON_EACH_PLATFORM(Moments);

}  // namespace
}  // namespace mixula::test
