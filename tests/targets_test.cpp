// Exact draws, and what the built-in potentials refuse.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "support/backends.hpp"
#include "support/coupled.hpp"
#include "support/plain.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;
using Point = std::span<const double>;

class Draws : public OnEachPlatform {
 protected:
  void draw(const Component& potential, std::int64_t dim) {
    const Ensemble ensemble(here(
        {.potential = potential, .init = {"target"}, .dim = dim, .chains = sized(65536, 4096), .step_size = 0.01}));
    resolved = ensemble.spec().potential;
    states_ = ensemble.states();
    dim_ = dim;
  }

  void expect_mean(const std::function<double(Point)>& statistic, double exact) const {
    const auto n = double(states_.size()) / double(dim_);
    double mean = 0;
    double square = 0;
    for (std::size_t i = 0; i < states_.size(); i += dim_) {
      const double value = statistic({&states_[i], dim_});
      mean += value / n;
      square += value * value / n;
    }
    EXPECT_NEAR(mean, exact, 4.5 * std::sqrt((square - mean * mean) / n));
  }

  Component resolved;

 private:
  std::vector<double> states_;
  std::size_t dim_ = 0;
};

// Integration by parts gives E x_i dU/dx_j = 1 if i = j, and 0 otherwise. It ties the draws to the energy.
TEST_P(Draws, HaveTheLawOfTheirEnergy) {
  for (const Component& potential :
       {some_gaussian(3, false), some_gaussian(3, true), some_mixture(3), Component{"student-t"},
        Component{"funnel", {{"sigma", 1}}}, Component{"banana"}}) {
    SCOPED_TRACE(potential.name);
    draw(potential, 3);
    expect_mean([&](Point x) { return plain::gradient(resolved, x)[0]; }, 0);
    for (const auto& [i, j] : {std::pair{0, 0}, std::pair{1, 1}, std::pair{2, 2}, std::pair{2, 1}}) {
      expect_mean([&, a = i, b = j](Point x) { return x[a] * plain::gradient(resolved, x)[b]; }, i == j ? 1 : 0);
    }
  }
}

TEST_P(Draws, AMixtureHasItsWeightsAndEachTail) {
  draw({"mixture",
        {{"centres", {-100, 0, 100}}, {"weights", {1, 3, 4}}, {"scales", {1, 2, 3}}, {"exponents", {1, 2, 4}}}},
       2);
  const auto r2_about = [](double centre) {
    return [centre](Point x) {
      return std::abs(x[0] - centre) < 50 ? std::pow(x[0] - centre, 2) + std::pow(x[1] - centre, 2) : 0;
    };
  };
  expect_mean([](Point x) { return x[0] < -50 ? 1 : 0; }, 0.125);
  expect_mean([](Point x) { return x[0] > 50 ? 1 : 0; }, 0.5);
  // In two dimensions, E r^2 = scale^2 a^(2/a) Gamma(4/a) / Gamma(2/a).
  expect_mean(r2_about(-100), 0.125 * 6);
  expect_mean(r2_about(0), 0.375 * 4 * 2);
  expect_mean(r2_about(100), 0.5 * 9 * 2 / std::sqrt(std::numbers::pi));
}

TEST_P(Draws, AHeavyTailHasNoWassersteinDistanceOfItsOrder) {
  Ensemble ensemble(here({.potential = {"student-t", {{"nu", 2}}}, .init = {"target"}, .dim = 1, .step_size = 0.1}));
  EXPECT_THAT(measured(ensemble, "w2").method, HasSubstr("no moment"));
  EXPECT_TRUE(std::isnan(measured(ensemble, "w2").value));
  EXPECT_LT(measured(ensemble, "kl").value, 0.01);
  EXPECT_LT(measured(ensemble, "w1").value, 0.5);
}

MIXULA_ON_EACH_PLATFORM(Draws);

std::string refusal_for(Component potential, std::int64_t dim = 0, Component scheme = {"ula"}) {
  return refusal_of([&] {
    return Ensemble({.potential = std::move(potential),
                     .scheme = std::move(scheme),
                     .dim = dim,
                     .chains = 8,
                     .step_size = 0.001,
                     .backend = Backend::cpu});
  });
}

TEST(Targets, BadParametersAreNamed) {
  const auto gaussian = [](const Parameter& covariance) { return Component{"gaussian", {{"covariance", covariance}}}; };
  EXPECT_THAT(refusal_for(gaussian(Parameter::matrix({{1, 2}, {2, 1}}))), HasSubstr("positive definite"));
  EXPECT_THAT(refusal_for(gaussian(Parameter::matrix({{1, 0.5}, {0, 1}}))), HasSubstr("symmetric"));
  EXPECT_THAT(refusal_for(gaussian(Parameter::matrix({{1, 0, 0}, {0, 1, 0}}))), HasSubstr("square"));
  EXPECT_THAT(refusal_for(gaussian({1, 2, 3}), 2), HasSubstr("gives 3 coordinates, but dim = 2"));
  EXPECT_THAT(refusal_for(gaussian("wide"), 2), HasSubstr("must be a number"));
  EXPECT_THAT(refusal_for({"mixture"}, 2), HasSubstr("set potential.centres"));
  EXPECT_THAT(refusal_for({"mixture", {{"centres", {1, 2}}, {"weights", {1, 2, 3}}}}, 2),
              HasSubstr("each of the 2 centres"));
  EXPECT_THAT(refusal_for({"funnel"}, 1), HasSubstr("at least 2"));
  EXPECT_THAT(refusal_for({"funnel"}, 2, {"sgld"}), HasSubstr("regression"));
}

TEST(Regression, APosteriorThatCannotBeNormalisedIsRefused) {
  const Scratch folder;
  const auto refusal = [&](const std::string& family, const std::string& rows) {
    return refusal_for(
        {"regression", {{"data", folder.write("data.csv", rows).string()}, {"family", family}, {"response", "y"}}});
  };
  EXPECT_THAT(refusal("logistic", "y,a\n0,1\n0,2\n1,3\n1,4\n"), HasSubstr("separate"));
  EXPECT_THAT(refusal("logistic", "y,a\n0,0\n1,0\n0,0\n1,1\n1,1\n"), HasSubstr("separate"));
  EXPECT_EQ(refusal("logistic", "y,a\n0,1\n1,2\n0,3\n1,4\n"), "(accepted)");
  EXPECT_THAT(refusal("logistic", "y,a\n0,1\n1,2\n2,3\n"), HasSubstr("data row 3 has 2"));
  EXPECT_THAT(refusal("linear", "y,a,b\n1,1,2\n5,2,4\n2,3,6\n7,4,8\n3,5,10\n"), HasSubstr("'b' is a combination"));
  EXPECT_THAT(refusal("linear", "y,a\n1,1\n3,2\n5,3\n7,4\n"), HasSubstr("fit it exactly"));
  EXPECT_THAT(refusal("linear", "y,a\n1,1\n3,2\n2,3\n"), HasSubstr("too few"));
}

// With one weight and a known sigma the target is Gaussian, and each step is linear in x and in the batch.
TEST(Regression, SgldMeetsItsClosedForm) {
  const Scratch folder;
  const Component potential{"regression",
                            {{"data", folder.write("data.csv", "y,one\n-3,1\n0,1\n1,1\n6,1\n").string()},
                             {"family", "linear"},
                             {"response", "y"},
                             {"intercept", false},
                             {"sigma", 1}}};
  for (const double eta : {0.1, 0.025}) {
    Ensemble ensemble({.potential = potential,
                       .scheme = {"sgld", {{"batch_size", 2}}},
                       .chains = 65536,
                       .step_size = eta,
                       .backend = Backend::cpu});
    ensemble.advance(100);
    const double batch_variance = 16 * 10.5 / 2;
    const Figures mean(ensemble.measure({"mean"}).front());
    const Figures variance(ensemble.measure({"variance"}).front());
    EXPECT_NEAR(mean.value, 1, 4.5 * mean.error);
    EXPECT_NEAR(variance.value, (2 + eta * batch_variance) / (8 - 16 * eta), 4.5 * variance.error);
  }
}

TEST(Regression, SgldsBiasIsOfFirstOrderOnALogisticPosterior) {
  const Scratch folder;
  const Component potential = some_regression(folder, "logistic", 1);
  const auto r2_under = [&](const Component& scheme, double eta) {
    Ensemble ensemble(
        {.potential = potential, .scheme = scheme, .chains = 65536, .step_size = eta, .backend = Backend::cpu});
    ensemble.advance(std::llround(2.5 / eta));
    return measured(ensemble, "r2").value;
  };
  const double exact = r2_under({"mala"}, 0.05);
  const Component sgld{"sgld", {{"batch_size", 2}}};
  EXPECT_NEAR(std::log2((r2_under(sgld, 0.01) - exact) / (r2_under(sgld, 0.005) - exact)), 1, 0.25);
}

TEST(Starts, AFileGivesEachChainItsRow) {
  const Scratch folder;
  Spec spec{.potential = {"gaussian"},
            .init = {"file", {{"path", folder.write("start.csv", "a,b\n1,2\n3,4\n5,6\n").string()}}},
            .dim = 2,
            .chains = 2,
            .step_size = 0.1,
            .first_chain = 1,
            .backend = Backend::cpu};
  Ensemble ensemble(spec);
  EXPECT_THAT(ensemble.states(), testing::ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(measured(ensemble, "w2").kind, Kind::lower_bound);
  spec.chains = 3;
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("has 3 rows"));
}

}  // namespace
}  // namespace mixula::test
