// Formulas and headers, compiled at run time.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/backends.hpp"
#include "support/coupled.hpp"
#include "support/program.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

class UserPotential : public OnEachPlatform {
 protected:
  [[nodiscard]] Spec spec_for(Component potential) const {
    return here({.potential = std::move(potential), .init = {"point"}, .dim = 7, .chains = 500, .step_size = 0.02});
  }

  /// Both start at the origin, where each of the built-ins here has a kink.
  void expect_same_run(const Component& own, const Component& builtin, bool same_estimators) const {
    Ensemble ours(spec_for(own));
    Ensemble theirs(spec_for(builtin));
    ours.advance(10);
    theirs.advance(10);
    expect_same_to_rounding(ours.states(), theirs.states(), theirs.spec(), 10);
    if (!same_estimators) return;
    EXPECT_EQ(measured(ours, "kl").kind, Kind::exact);
    EXPECT_NEAR(measured(ours, "kl").value, measured(theirs, "kl").value, 0.01 * measured(theirs, "kl").error);
    EXPECT_NEAR(ours.spec().escape_radius.value_or(0) / theirs.spec().escape_radius.value_or(0), 1, 1e-6);
  }

  Scratch folder;
};

TEST_P(UserPotential, AFormulaRunsAsItsBuiltinDoes) {
  expect_same_run({"radial", {{"energy", "r^2.5 + 1/2*r**3"}}}, {"power-mix", {{"weights", {1, 0.5}}}}, true);
  for (const double a : {1.0, 1.5, 2.0}) {
    expect_same_run({"radial", {{"energy", "r^a"}, {"a", a}}}, {"power-mix", {{"exponents", a}}}, true);
    expect_same_run({"separable", {{"energy", "abs(x)^p / p"}, {"p", a}}}, {"gen-gaussian", {{"p", a}}}, true);
  }
}

// exp(x) is exponential under this energy, so x has mean -gamma and variance pi^2 / 6.
TEST_P(UserPotential, AnUnevenProfileHasExactDrawsAndEstimates) {
  for (const std::int64_t dim : {1, 3}) {
    Spec spec = here({.potential = {"separable", {{"energy", "exp(x) - x"}}},
                      .init = {"target"},
                      .dim = dim,
                      .chains = sized(65536, 4096),
                      .step_size = 0.01});
    Ensemble exact(spec);
    const Figures mean(exact.measure({"mean"}).front());
    const Figures variance(exact.measure({"variance"}).front());
    EXPECT_NEAR(mean.value, -std::numbers::egamma, 4.5 * mean.error);
    EXPECT_NEAR(variance.value, std::pow(std::numbers::pi, 2) / 6, 4.5 * variance.error);

    spec.init = {"gaussian"};
    Ensemble normal(spec);
    const Figures kl = measured(normal, "kl");
    EXPECT_EQ(kl.kind, Kind::exact);
    const double each = std::exp(0.5) - std::log(2 * std::numbers::pi * std::numbers::e) / 2;
    EXPECT_NEAR(kl.value, double(dim) * each, 4.5 * kl.error + 0.01 * kl.value);
  }
}

TEST_P(UserPotential, AHeaderNeedsNoGradientButMustNotHaveAWrongOne) {
  Spec spec = spec_for(valley_source(folder, 0));
  spec.init = {"gaussian"};
  expect_plain_trajectories(spec, 4);
  spec.potential = valley_source(folder, 3);
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("does not match its energy"));
}

TEST_P(UserPotential, ARadialHeaderRunsAsItsBuiltinDoes) {
  const std::string header = R"(#include <mixula/potentials/structure.hpp>
namespace own {
struct Powers : mixula::Radial {
  double weights[2];
  template <class Real>
  MIXULA_HD Real energy(Real r2) const { return Real(weights[0]) * mixula::sqrt(r2) + Real(weights[1]) * r2; }
};
})";
  expect_same_run(
      {"source",
       {{"path", folder.write("powers.hpp", header).string()}, {"type", "own::Powers"}, {"weights", {2, 0.5}}}},
      {"power-mix", {{"exponents", {1, 2}}, {"weights", {2, 0.5}}}}, false);
}

// More numbers than a kernel's arguments can hold, read at an index that is known only at run time.
TEST_P(UserPotential, AHeaderMayHoldLongLists) {
  const std::string header = R"(#include <mixula/potentials/structure.hpp>
struct Listed : mixula::Separable {
  int chosen = 0;
  double weights[6000];
  template <class Real> MIXULA_HD Real energy(Real x) const { return Real(weights[chosen]) * x * x; }
};)";
  std::vector<double> weights(6000, 7);
  weights[5432] = 0.5;
  expect_same_run({"source",
                   {{"path", folder.write("listed.hpp", header).string()},
                    {"type", "Listed"},
                    {"chosen", 5432},
                    {"weights", weights}}},
                  {"gen-gaussian", {{"p", 2}}}, false);
}

TEST_P(UserPotential, ACompilersErrorPointsIntoTheHeader) {
  const Component potential{
      "source", {{"path", folder.write("typo.hpp", "\nstruct Own : mixula::Radiall {};\n").string()}, {"type", "Own"}}};
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec_for(potential)); }), testing::ContainsRegex("typo.hpp[:(]2"));
}

MIXULA_ON_EACH_PLATFORM(UserPotential);

std::string refusal_for(const std::string& name, const std::string& energy, std::int64_t dim) {
  return refusal_of([&] {
    return Ensemble(
        {.potential = {name, {{"energy", energy}}}, .dim = dim, .step_size = 0.01, .backend = Backend::cpu});
  });
}

TEST(Formulas, AProfileThatCannotBeNormalisedIsRefused) {
  for (const char* energy :
       {"-r^2", "r^2 - r^3/1000", "log(1 + r^4)", "2*log(1 + r^2)", "cos(r)", "r^2 + 5*log(r)", "r^2 - 1/r"}) {
    EXPECT_THAT(refusal_for("radial", energy, 4), HasSubstr("cannot be normalised")) << energy;
  }
  for (const char* energy : {"x^3", "exp(x)", "x", "log(1 + abs(x))"}) {
    EXPECT_THAT(refusal_for("separable", energy, 2), HasSubstr("cannot be normalised")) << energy;
  }
  EXPECT_THAT(refusal_for("separable", "x - log(x)", 2), HasSubstr("not a number at x = -"));
  EXPECT_THAT(refusal_for("formula", "x[0] - log(x[0])", 0), HasSubstr("where a chain starts"));
  EXPECT_THAT(refusal_for("radial", "r^2 + exq(r)", 2), HasSubstr("column 7"));
}

constexpr const char* short_run =
    "run --backend cpu --precision float32 --dim 3 --steps 5 --step-size 0.01 --potential radial ";

TEST(CompileCache, AParameterOrDimNeedsNoNewCompile) {
  const Scratch cache;
  const Variable folder("MIXULA_CACHE_DIR", cache.path());
  const std::string command = std::string(short_run) + "--set potential.energy=max(r,1)^a/d --set potential.a=";
  EXPECT_EQ(Program(command + "2.5").wait().status, 0);
  EXPECT_EQ(Program(command + "3 --dim 8").wait().status, 0);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(cache.path()), {}), 1);

  const Variable compiler("MIXULA_CXX", "no-such-compiler");
  const Outcome without = Program(command + "3").wait();
  EXPECT_EQ(without.status, 2);
  EXPECT_THAT(without.err, HasSubstr("install g++"));
}

TEST(CompileCache, ProcessesShareItAndCanDoWithoutIt) {
  const Scratch cache;
  const std::string command = std::string(short_run) + "--set potential.energy=r^3";
  std::vector<Outcome> outcomes;
  {
    const Variable folder("MIXULA_CACHE_DIR", cache.path());
    Program first(command);
    Program second(command);
    outcomes = {Program(command).wait(), first.wait(), second.wait(), Program(command).wait()};
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(cache.path()), {}), 1);
  }
  const Variable blocked("MIXULA_CACHE_DIR", cache.write("file", "") / "below");
  outcomes.push_back(Program(command).wait());
  for (const Outcome& outcome : outcomes) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, outcomes.front().out);
  }
}

}  // namespace
}  // namespace mixula::test
