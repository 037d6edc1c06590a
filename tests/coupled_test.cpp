// Potentials whose gradient is stored, and preconditioners, against the plain loop.
#include "support/coupled.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/backends.hpp"
#include "support/plain.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

class Coupled : public OnEachPlatform {
 protected:
  [[nodiscard]] Spec spec_for(Component potential, Component scheme, std::int64_t dim,
                              std::int64_t chains = 131) const {
    return here({.potential = std::move(potential),
                 .scheme = std::move(scheme),
                 .init = {"gaussian", {{"sigma", 0.5}}},
                 .dim = dim,
                 .chains = chains,
                 .step_size = 0.01,
                 .seed = 5});
  }

  /// Each CUDA case is a compile, so the two precisions take turns.
  [[nodiscard]] bool is_its_turn() {
    return !small() || ++turn_ % 2 == int(platform().precision == Precision::float32);
  }

  static void expect_plain_however_stopped(Spec spec) {
    expect_plain_trajectories(spec, 4);
    Ensemble straight(spec);
    straight.advance(4);
    spec.threads = 3;
    Ensemble stopped(spec);
    stopped.advance(1);
    stopped.advance(3);
    EXPECT_EQ(stopped.states(), straight.states());
  }

  [[nodiscard]] std::vector<Component> every_builtin() const {
    std::vector<Component> all{some_gaussian(7, false),
                               some_gaussian(7, true),
                               some_mixture(7),
                               {"funnel", {{"sigma", 1.5}}},
                               {"banana", {{"sigma", 2}, {"bend", 0.3}}}};
    all.push_back(some_regression(folder, "logistic", 6));
    all.back().parameters["prior"] = "laplace";
    all.push_back(some_regression(folder, "linear", 6));
    all.back().parameters.insert({{"sigma", 1.3}, {"q", 1.4}});
    all.back().parameters["prior"] = "bridge";
    all.push_back(some_regression(folder, "linear", 5));
    all.back().parameters.insert({{"sigma_prior", "half-cauchy"}, {"sigma_prior_scale", 0.8}});
    all.push_back(some_regression(folder, "linear", 5));
    all.back().parameters.erase("prior");
    all.back().parameters.erase("prior_scale");
    return all;
  }

  Scratch folder;

 private:
  int turn_ = 0;
};

// The plain loop's gradient is a difference of its energy.
TEST_P(Coupled, EveryBuiltinHasTheEnergyAndTheGradientOfItsFormula) {
  for (const Component& potential : every_builtin()) {
    SCOPED_TRACE(potential.name);
    Spec spec = spec_for(potential, {"ula"}, 7);
    spec.step_size = 0.002;
    expect_plain_trajectories(spec, 4);
    Ensemble ensemble(spec);
    const std::vector<double> x = ensemble.states();
    double mean = 0;
    for (std::size_t i = 0; i < x.size(); i += 7) mean += plain::energy(ensemble.spec().potential, {&x[i], 7}) / 131;
    EXPECT_NEAR(measured(ensemble, "energy").value, mean, 32 * epsilon() * (1 + std::abs(mean)));
  }
}

TEST_P(Coupled, EverySchemeRunsOnEveryStructure) {
  for (const Component& potential : {some_mixture(5), some_regression(folder, "logistic", 4), valley_formula()}) {
    for (Component scheme : some_schemes()) {
      if (!is_its_turn()) continue;
      SCOPED_TRACE(potential.name + " " + scheme.name);
      if (scheme.name == "zeroth-order") scheme.parameters["mu"] = 1;
      expect_plain_however_stopped(spec_for(potential, scheme, 5));
    }
  }
}

TEST_P(Coupled, SgldPicksEachChainsOwnRows) {
  for (const auto& [family, dim] : {std::pair{"logistic", 7}, std::pair{"linear", 8}}) {
    Spec spec = spec_for(some_regression(folder, family, 6), {"sgld", {{"batch_size", 6}}}, dim);
    spec.step_size = 0.002;
    expect_plain_however_stopped(spec);
    spec.preconditioner = {"dense", {{"covariance", some_covariance(dim)}}};
    expect_plain_however_stopped(spec);
  }
}

TEST_P(Coupled, EverySchemeTakesAPreconditioner) {
  const std::vector<Component> potentials{
      {"double-well"}, {"gen-gaussian", {{"p", 2.5}}}, some_gaussian(5, true), valley_formula()};
  std::size_t next = 0;
  for (Component scheme : some_schemes()) {
    if (scheme.name == "zeroth-order") scheme.parameters["mu"] = 1;
    Spec spec = spec_for(potentials[next++ % potentials.size()], scheme, 5);
    if (!is_its_turn()) continue;
    SCOPED_TRACE(spec.potential.name + " " + scheme.name);
    spec.preconditioner = {"diagonal", {{"covariance", some_variances(5)}}};
    expect_plain_however_stopped(spec);
    spec.preconditioner = {"dense", {{"covariance", some_covariance(5)}}};
    expect_plain_however_stopped(spec);
  }
}

// On a GPU these are a lane, a team with a ragged last quad, a block, and a thread with its vectors in memory.
TEST_P(Coupled, AwkwardShapesFollowThePlainLoop) {
  expect_plain_however_stopped(spec_for(some_mixture(1), {"mala"}, 1, 1));
  expect_plain_however_stopped(spec_for(some_gaussian(37, true), {"mala"}, 37, 4097));
  expect_plain_however_stopped(spec_for(some_regression(folder, "logistic", 2, 101), {"ula"}, 3, 31));
  expect_plain_trajectories(spec_for(some_gaussian(1101, false), {"baoab"}, 1101, 1), 2);
  Spec wide = spec_for(valley_source(folder, 2), {"mala"}, 35);
  wide.preconditioner = {"dense", {{"covariance", some_covariance(35)}}};
  expect_plain_however_stopped(wide);
}

TEST_P(Coupled, AChainTooLongForRegistersIsPreconditionedLikeAnyOther) {
  const std::int64_t dim = long_chain();
  Spec spec = spec_for({"gaussian", {{"mean", 0.25}}}, {"mala"}, dim, 2);
  // float32 cannot tell such large energies apart.
  if (spec.precision == Precision::float32) spec.scheme = {"baoab"};
  spec.init = {"target"};
  spec.preconditioner = {"diagonal", {{"covariance", some_variances(dim)}}};
  expect_plain_trajectories(spec, 3);
}

TEST_P(Coupled, SoftplusDoesNotOverflow) {
  const Component potential{"regression",
                            {{"data", folder.write("one.csv", "x,y\n1,0\n").string()},
                             {"family", "logistic"},
                             {"response", "y"},
                             {"intercept", false},
                             {"prior", "normal"},
                             {"prior_scale", 1e4}}};
  Spec spec = here({.potential = potential, .init = {"point", {{"at", 100}}}, .chains = 1, .step_size = 50});
  Ensemble ensemble(spec);
  EXPECT_NEAR(measured(ensemble, "energy").value, 100 + 5e-5, 400 * epsilon());
  ensemble.advance(1);
  EXPECT_NEAR(ensemble.states().front(), 100 - 50 * (1 + 1e-6) + 10 * plain::normal(0, 0, 0, 0, 0), 800 * epsilon());
}

TEST_P(Coupled, AMixtureHasAGradientFarFromEveryModeAndAtEachCentre) {
  const Component far{"mixture", {{"centres", {-400, 400}}, {"exponents", {2, 1}}}};
  for (const auto& [at, gradient] : {std::pair{0.0, -1.0}, std::pair{400.0, 0.0}, std::pair{-399.0, 1.0}}) {
    Ensemble ensemble(
        here({.potential = far, .init = {"point", {{"at", at}}}, .dim = 1, .chains = 1, .step_size = 0.5}));
    ensemble.advance(1);
    EXPECT_NEAR(ensemble.states().front(), at - 0.5 * gradient + plain::normal(0, 0, 0, 0, 0), 1600 * epsilon()) << at;
  }
}

TEST_P(Coupled, AMixturesGradientKeepsItsDigitsBesideAFarCusp) {
  const Component far{"mixture", {{"centres", Parameter::matrix({{1000, 0}, {-1000, 0}})}, {"exponents", 1.5}}};
  Ensemble ensemble(
      here({.potential = far, .init = {"point", {{"at", {1000, 1e-6}}}}, .chains = 1, .step_size = 0.01}));
  EXPECT_NEAR(measured(ensemble, "grad_norm").value, 1e-3, 1e-3 * 64 * epsilon());
}

MIXULA_ON_EACH_PLATFORM(Coupled);

TEST(InstructionSets, EachRunsCoupledPotentials) {
  const Scratch folder;
  for (const char* set : {"avx2", "baseline"}) {
    SCOPED_TRACE(set);
    const Variable chosen("MIXULA_SIMD", set);
    Spec spec{
        .potential = some_gaussian(17, true), .dim = 17, .chains = 70, .step_size = 0.01, .backend = Backend::cpu};
    if (set == std::string("avx2") && refusal_of([&] { return Ensemble(spec); }) != "(accepted)") continue;
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      spec.precision = precision;
      for (const Component& potential :
           {some_gaussian(17, true), some_mixture(17), valley_formula(), some_regression(folder, "logistic", 16)}) {
        spec.potential = potential;
        spec.scheme = {potential.name == "regression" ? "sgld" : "mala"};
        expect_plain_trajectories(spec, 3);
      }
    }
  }
}

}  // namespace
}  // namespace mixula::test
