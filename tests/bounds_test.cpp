// Targets with no exact reduction: lower bounds against closed forms, and the reference that mala makes.
#include <gmock/gmock.h>

#include <cmath>

#include "support/clouds.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// N(0, I), in a form that hides its symmetry.
const Component hidden_normal{"mixture", {{"centres", {0.0}}}};

/// A bound may pass the truth only by its noise, and is to reach this share of it.
void expect_bound(Ensemble& ensemble, const std::string& metric, double truth, double share) {
  const Figures found = measured(ensemble, metric);
  SCOPED_TRACE(metric + ": " + found.method);
  EXPECT_EQ(found.kind, Kind::lower_bound);
  EXPECT_GT(found.value, found.floor);
  EXPECT_LT(found.value, truth + 4.5 * found.error);
  EXPECT_GT(found.value, share * truth - 4.5 * found.error);
  EXPECT_LT(found.error, 0.25 * truth);
}

class Bounds : public OnEachPlatform {
 protected:
  [[nodiscard]] Ensemble started(const Component& potential, Index dim, double sigma, double first_mean) const {
    std::vector<double> mean(dim);
    mean[0] = first_mean;
    return Ensemble(here({.potential = potential,
                          .init = {"gaussian", {{"sigma", sigma}, {"mean", mean}}},
                          .dim = dim,
                          .chains = sized(16384, 768),
                          .step_size = 0.1,
                          .subsample = sized(2048, 256)}));
  }

  /// Replaces the states by standard normals, and lets `change` alter each row.
  template <class Change>
  static void fill(Ensemble& ensemble, const Change& change) {
    const Index dim = ensemble.spec().dim;
    Points points = normal_points(ensemble.spec().chains, dim, 1);
    for (Index i = 0; i < points.rows(); ++i) change(&points.values[i * dim]);
    ensemble.restore(points.values);
  }
};

TEST_P(Bounds, SeeAShiftedMean) {
  for (const Index dim : small() ? std::vector<Index>{3} : std::vector<Index>{1, 100}) {
    Ensemble ensemble = started(hidden_normal, dim, 1, 1);
    expect_bound(ensemble, "kl", 0.5, 1);
    expect_bound(ensemble, "tv", std::erf(0.5 / std::sqrt(2)), 1);
    expect_bound(ensemble, "renyi2", 1, 0.9);
    expect_bound(ensemble, "fisher", 1, 1);
    expect_bound(ensemble, "kl_projected", 0.5, 0.9);
    expect_bound(ensemble, "max_sliced_w2", 1, 0.95);
    // The noise of the other coordinates adds to a distance.
    for (const char* metric : {"w1", "w2"}) {
      const Figures found = measured(ensemble, metric);
      EXPECT_GT(found.value, 1 - 4.5 * found.error) << metric;
      EXPECT_LT(found.value, std::hypot(1, found.floor) + 4.5 * found.error) << metric;
    }
  }
}

TEST_P(Bounds, SeeAScaleError) {
  const Index dim = sized(200, 6);
  const double sigma = small() ? 0.6 : 0.9;
  const double t = sigma * sigma;
  Ensemble ensemble = started(hidden_normal, dim, sigma, 0);
  expect_bound(ensemble, "kl", double(dim) / 2 * (t - 1 - std::log(t)), 1);
  expect_bound(ensemble, "fisher", double(dim) * (t - 1) * (t - 1) / t, 1);
  EXPECT_NEAR(measured(ensemble, "w2").value, (1 - sigma) * std::sqrt(dim), measured(ensemble, "w2").floor);
}

// No bound from two samples of this size could pass 10.
TEST_P(Bounds, KlDoesNotSaturate) {
  const Component correlated{"gaussian", {{"covariance", Parameter::matrix({{1, 0.8}, {0.8, 1}})}}};
  Ensemble ensemble = started(correlated, 2, 1, 19);
  const double truth = (2 / 0.36 + 19 * 19 / 0.36 - 2 + std::log(0.36)) / 2;
  EXPECT_NEAR(measured(ensemble, "kl").value, truth, 0.01 * truth + 4.5 * measured(ensemble, "kl").error);
  expect_bound(ensemble, "kl", truth, 1);
}

TEST_P(Bounds, SeeAMissedModeThatKsdDoesNot) {
  for (const Index dim : {std::int64_t{1}, sized(32, 4)}) {
    std::vector<std::vector<double>> centres(2, std::vector<double>(dim));
    centres[0][0] = -4;
    centres[1][0] = 4;
    Ensemble ensemble = started({"mixture", {{"centres", Parameter::matrix(centres)}}}, dim, 1, 4);
    const std::vector<Estimate> weights = ensemble.measure({"mode_weights"});
    ASSERT_EQ(weights.size(), 2);
    EXPECT_GT(weights[1].value, 0.999);
    // The bin that spans the gap holds a twentieth of the reference, and can hide 0.1 / e of the KL.
    expect_bound(ensemble, "kl", std::log(2), 1 - 0.1 / std::exp(1) / std::log(2));
    expect_bound(ensemble, "tv", 0.5, 1);
    expect_bound(ensemble, "chi2", 1, 0.9);
    EXPECT_GT(measured(ensemble, "w2").value, 5);
    const Figures ksd = measured(ensemble, "ksd");
    EXPECT_LT(ksd.value, 2.5 * ksd.floor);
  }
}

// The mean and the covariance are the target's, so only the shape of one marginal is wrong.
TEST_P(Bounds, SeeOneMarginalOfAnotherShape) {
  Ensemble ensemble = started(hidden_normal, 5, 1, 0);
  fill(ensemble, [](double* x) { x[3] = std::sqrt(3) * std::erf(x[3] / std::sqrt(2)); });
  const double truth = (std::log(2 * pi) + 1) / 2 - std::log(2 * std::sqrt(3));
  expect_bound(ensemble, "kl", truth, 0.8);
  EXPECT_THAT(measured(ensemble, "kl").method, HasSubstr("x[3]"));
  const std::vector<Estimate> marginals = ensemble.measure({"kl_marginal", "w2_marginal"});
  EXPECT_GT(marginals[3].value, marginals[3].floor);
  EXPECT_LT(Figures(marginals[2]).value, 3 * Figures(marginals[2]).floor);
  EXPECT_NEAR(Figures(marginals[8]).value, std::sqrt(2 - 2 * std::sqrt(3 / pi)), 4.5 * Figures(marginals[8]).error);
}

// Every marginal is right. Along (1, -1) the sd is sqrt(0.2).
TEST_P(Bounds, SeeAWrongCorrelation) {
  Ensemble ensemble = started(hidden_normal, 5, 1, 0);
  fill(ensemble, [](double* x) { x[1] = 0.8 * x[0] + 0.6 * x[1]; });
  expect_bound(ensemble, "kl", -std::log(0.36) / 2, 1);
  expect_bound(ensemble, "max_sliced_w2", 1 - std::sqrt(0.2), 1);
  expect_bound(ensemble, "w2", std::hypot(1 - std::sqrt(0.2), std::sqrt(1.8) - 1), 1);
}

TEST_P(Bounds, SeeTheMeanOnARadialTargetWhateverTheStartWas) {
  const Index dim = sized(100, 6);
  Ensemble ensemble = started({"power-mix", {{"exponents", 2}, {"weights", 0.5}}}, dim, 1, 0);
  fill(ensemble, [](double* x) { x[2] += 1; });
  expect_bound(ensemble, "kl", 0.5, 1);
}

TEST_P(Bounds, RenyiAndFisherMeetTheGaussianFormulas) {
  const double t = 0.64;
  const double renyi = -2 * std::log(t * (2 - t));
  Ensemble radial = started({"gaussian"}, 4, 0.8, 0);
  expect_bound(radial, "renyi2", renyi, 0.97);
  expect_bound(radial, "chi2", std::expm1(renyi), 0.97);
  expect_bound(radial, "fisher", 4 * (t - 1) * (t - 1) / t, 1);
  const Figures fit = measured(radial, "kl_gaussian");
  EXPECT_NEAR(fit.value, 2 * (t - 1 - std::log(t)), 4.5 * fit.error);
  EXPECT_THAT(fit.method, HasSubstr("exact ones"));
  Ensemble product = started({"gen-gaussian", {{"p", 2}}}, 4, 0.8, 0);
  expect_bound(product, "renyi2", renyi, 0.97);
}

TEST_P(Bounds, APointStartIsInfinitelyFar) {
  Ensemble ensemble(here({.potential = {"banana"}, .init = {"point"}, .dim = 2, .chains = 200, .step_size = 0.1}));
  for (const char* metric : {"kl", "chi2", "fisher"}) EXPECT_EQ(measured(ensemble, metric).value, HUGE_VAL) << metric;
  EXPECT_NEAR(measured(ensemble, "w2").value, 11, 2);
}

MIXULA_ON_EACH_PLATFORM(Bounds);

/// The checks of a reference run are on the host, and mala is tested on every back end elsewhere.
class MalaReference : public testing::Test {
 protected:
  /// With a flat prior and unit noise, the posterior is N((response, 0), I).
  [[nodiscard]] Spec regression(double response) const {
    const std::string data = "y,a,b\n" + std::to_string(response) + ",1,0\n0,0,1\n";
    const std::string text =
        "steps = 0\nstep_size = 0.1\nbackend = 'cpu'\nprecision = 'float64'\n[potential]\nname = 'regression'\n"
        "family = 'linear'\nresponse = 'y'\nintercept = false\nprior = 'flat'\nsigma = 1\ndata = '" +
        scratch.write("data.csv", data).string() + "'\n";
    return load_spec(scratch.write("spec.toml", text));
  }
  [[nodiscard]] static Spec formula(const std::string& energy) {
    return {.potential = {"formula", {{"energy", energy}}},
            .chains = 1024,
            .step_size = 0.01,
            .backend = Backend::cpu,
            .precision = Precision::float64,
            .reference_steps = 512};
  }
  [[nodiscard]] std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator(cache.path()), {});
  }

  Scratch scratch;
  Scratch cache;
};

TEST_F(MalaReference, IsAnnouncedMadeOnFirstUseAndReusedUntilTheDataChange) {
  const Variable folder("MIXULA_CACHE_DIR", cache.path());
  Spec spec = regression(1);
  Ensemble first(spec);
  EXPECT_THAT(first.notes(), testing::ElementsAre(AllOf(HasSubstr("kl, w2"), HasSubstr("reference_steps"))));
  EXPECT_EQ(entries(), 0);
  expect_bound(first, "kl", 0.5, 1);
  EXPECT_THAT(measured(first, "w2").method, testing::Not(HasSubstr(",")));
  EXPECT_THAT(measured(first, "sliced_w2").method, HasSubstr("4096 mala chains"));
  ASSERT_EQ(entries(), 1);
  const std::filesystem::path entry = std::filesystem::directory_iterator(cache.path())->path();
  const auto written = last_write_time(entry);

  Ensemble again(spec);
  EXPECT_EQ(measured(again, "kl").value, measured(first, "kl").value);
  spec.seed = 5;
  Ensemble reseeded(spec);
  expect_bound(reseeded, "max_sliced_w2", 1, 1);
  EXPECT_EQ(entries(), 1);
  EXPECT_EQ(last_write_time(entry), written);

  Ensemble edited(regression(3));
  expect_bound(edited, "max_sliced_w2", 3, 1);
  EXPECT_EQ(entries(), 2);
}

TEST_F(MalaReference, IsNotMadeUnlessNeededAndAllowed) {
  Spec spec = regression(1);
  spec.metrics = {"mean", "ksd"};
  EXPECT_THAT(Ensemble(spec).notes(), testing::IsEmpty());
  spec.metrics = {"kl"};
  spec.reference_steps = 0;
  Ensemble ensemble(spec);
  EXPECT_THAT(ensemble.notes(), testing::IsEmpty());
  EXPECT_TRUE(std::isnan(measured(ensemble, "kl").value));
  EXPECT_THAT(measured(ensemble, "kl").method, HasSubstr("reference_steps is 0"));
}

// The two energies differ only in constants, so one compilation serves both.
TEST_F(MalaReference, GivesNoEstimateFromWellsThatItCannotCrossOrALawThatHasNoMass) {
  for (const auto& [energy, fault] : {std::pair{"3 * (x[0]^2 - 4)^2 + 0.5 * x[1]^2", "nested R-hat of x[0]"},
                                      std::pair{"0.01 * (x[0]^2 - 4)^2 + 1e-200 * x[1]^2", "x[1]"}}) {
    Ensemble ensemble(formula(energy));
    for (const char* metric : {"kl", "w2", "mmd"}) {
      EXPECT_TRUE(std::isnan(measured(ensemble, metric).value)) << energy;
      EXPECT_THAT(measured(ensemble, metric).method, AllOf(HasSubstr("did not converge"), HasSubstr(fault)));
    }
  }
}

}  // namespace
}  // namespace mixula::test
