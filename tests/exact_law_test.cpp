#include <gtest/gtest.h>

#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>

#include <array>
#include <cmath>
#include <random>

#include "support/files.hpp"

namespace mixula::test {
namespace {

constexpr double five_digits = 1e-5;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

std::optional<double> at(ExactLaw& law, std::string_view metric, std::optional<std::int64_t> step) {
  return step ? law.after(metric, std::array{*step}).front() : law.stationary(metric);
}

testing::AssertionResult agrees(std::optional<double> found, double expected, double tolerance = five_digits) {
  if (found && std::abs(*found - expected) <= tolerance * std::abs(expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << found.value_or(missing) << " against " << expected;
}

Component radial(const std::string& energy) { return {"radial", {{"energy", energy}}}; }
Component from_sigma(double sigma, double mean = 0) { return {"gaussian", {{"sigma", sigma}, {"mean", mean}}}; }

TEST(ExactLaw, MatchesEveryReferenceLawToFiveDigits) {
  const std::vector<std::pair<const char*, const char*>> columns{
      {"E_r", "r"},         {"E_r2", "r2"}, {"KL", "kl"}, {"TV", "tv"},        {"renyi2_bulk", "renyi2"},
      {"fisher", "fisher"}, {"W1", "w1"},   {"W2", "w2"}, {"W_beta", "w_beta"}};
  for (CsvRow row : reference_table("ula_law.csv")) {
    SCOPED_TRACE(describe(row));
    const std::optional<std::int64_t> step = row.text("k") == "inf" ? std::nullopt : std::optional(row.whole("k"));
    row.cells["k"] = "0";
    Spec spec = spec_of(row);
    spec.moment_order = 4;
    ExactLaw law = ExactLaw::of(spec).value();
    for (const auto& [column, metric] : columns) {
      if (!row.has(column)) continue;
      EXPECT_TRUE(agrees(at(law, metric, step), row.number(column))) << metric;
    }
    const double fourth = at(law, "m_s", step).value_or(missing) - 1 - 2 * at(law, "r2", step).value_or(missing);
    EXPECT_TRUE(agrees(fourth, row.number("E_r4")));
  }
}

TEST(ExactLaw, FindsTheReferenceStepsToAccuracy) {
  for (CsvRow row : reference_table("steps_to_eps.csv")) {
    row.cells["k"] = row.text("K");
    SCOPED_TRACE(describe(row));
    Spec spec = spec_of(row);
    ExactLaw law = ExactLaw::of(spec).value();
    // The table's step has six digits, which the KL before K amplifies.
    EXPECT_TRUE(agrees(at(law, "kl", row.whole("K") - 1), row.number("KL_before"), 1e-4));
    EXPECT_EQ(law.steps_to("kl", row.number("eps")), row.whole("K"));
    spec.step_size = row.number("eta_max");
    // That step loses a visible share of the chains on the steepest potential.
    if (row.text("params") == "L=1;a=3" && spec.dim == 2 && row.number("eps") == 0.1) continue;
    EXPECT_TRUE(agrees(ExactLaw::of(spec).value().stationary("kl"), row.number("eps")));
  }
}

// A typed r^2/2 is carried by quadrature, and the built-in Gaussian has a closed form.
TEST(ExactLaw, QuadratureMatchesTheClosedFormAtRandomSettings) {
  std::mt19937_64 random(5);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::ldexp(double(random() >> 11), -53));
  };
  for (int trial = 0; trial < 24; ++trial) {
    const bool by_coordinate = trial % 3 == 2;
    const double sigma = trial % 4 == 0 ? 0 : between(0.02, 3);
    Spec spec{.potential = {"gaussian"},
              .init = from_sigma(sigma, by_coordinate ? between(0.1, 5) : 0),
              .dim = trial % 6 == 5 ? 1 : std::llround(between(1, 3000)),
              .step_size = between(1e-4, 1.5),
              .beta = between(1, 4),
              .moment_order = between(0.5, 6)};
    SCOPED_TRACE(testing::Message() << trial << ": d " << spec.dim << ", eta " << spec.step_size << ", s " << sigma);
    ExactLaw closed = ExactLaw::of(spec).value();
    spec.potential = by_coordinate ? Component{"separable", {{"energy", "x^2/2"}}} : radial("r^2/2");
    ExactLaw carried = ExactLaw::of(spec).value();
    std::vector<std::optional<std::int64_t>> steps{0, 1, 2, std::nullopt};
    for (const double time : {0.01, 0.3, 2.0, 50.0}) steps.emplace_back(std::llround(time / spec.step_size));
    for (const auto step : steps) {
      for (const std::string_view metric : {"r2", "energy", "kl", "w2", "fisher", "tv", "w1", "w_beta", "m_s"}) {
        const std::optional<double> expected = at(closed, metric, step);
        const std::optional<double> found = at(carried, metric, step);
        const bool adds = !metric.starts_with("w_") && metric != "w1" && metric != "tv" && metric != "m_s";
        if (!expected || (by_coordinate && spec.dim > 1 && !adds)) continue;
        EXPECT_NEAR(found.value_or(missing), *expected, five_digits * *expected + 1e-7) << metric << step.value_or(-1);
      }
    }
  }
}

TEST(ExactLaw, ReachesItsLimitAfterManySmallSteps) {
  for (const char* name : {"power-mix", "linear-tails", "double-well", "ripple", "gen-gaussian"}) {
    for (const std::int64_t dim : {2, 1000}) {
      SCOPED_TRACE(testing::Message() << name << dim);
      const double step_size = name == std::string("linear-tails") ? 1e-3 * double(dim) : 1e-3 / std::sqrt(dim);
      ExactLaw law = ExactLaw::of({.potential = {name}, .init = {"point"}, .dim = dim, .step_size = step_size}).value();
      for (const char* metric : {"r2", "w2"}) {
        const double limit = law.stationary(metric).value_or(missing);
        EXPECT_NEAR(at(law, metric, 10'000'000).value_or(missing), limit, five_digits * limit + 1e-7) << metric;
      }
    }
  }
}

TEST(ExactLaw, CarriesAnUnevenProfileAsItsMirrorImage) {
  const auto law_of = [](const std::string& energy, double mean) {
    return ExactLaw::of({.potential = {"separable", {{"energy", energy}}},
                         .scheme = {"tamed-coordinate"},
                         .init = from_sigma(0.3, mean),
                         .dim = 7,
                         .step_size = 0.02})
        .value();
  };
  ExactLaw law = law_of("exp(x) - 2*x", -1);
  ExactLaw mirrored = law_of("exp(-x) + 2*x", 1);
  for (const char* metric : {"r2", "kl", "w2"}) {
    EXPECT_TRUE(agrees(at(law, metric, 30), at(mirrored, metric, 30).value_or(missing))) << metric;
  }
  EXPECT_FALSE(law.stationary("tv")) << "it does not add over coordinates";
}

TEST(ExactLaw, AFullCovarianceIsADiagonalOneTurned) {
  const double root_half = std::sqrt(0.5);
  ExactLaw full = ExactLaw::of({.potential = {"gaussian", {{"covariance", Parameter::matrix({{2, 1}, {1, 2}})}}},
                                .init = {"gaussian", {{"mean", {1, 0}}, {"sigma", 0.5}}},
                                .step_size = 0.1})
                      .value();
  ExactLaw diagonal =
      ExactLaw::of(
          {.potential = {"gaussian", {{"covariance", {1, 3}}}}, .init = from_sigma(0.5, root_half), .step_size = 0.1})
          .value();
  for (const char* metric : {"r2", "kl", "w2", "chi2", "fisher"}) {
    EXPECT_TRUE(agrees(at(full, metric, 7), at(diagonal, metric, 7).value_or(missing), 1e-12)) << metric;
  }
  EXPECT_TRUE(agrees(full.stationary("r2"), 1 / (1 - 0.05) + 3 / (1 - 0.05 / 3), 1e-12));
}

TEST(ExactLaw, ADipUnderEpsilonIsNotConvergence) {
  ExactLaw law =
      ExactLaw::of(
          {.potential = {"power-mix", {{"weights", {1, 0.5}}}}, .init = from_sigma(0.1), .dim = 256, .step_size = 0.01})
          .value();
  double least = 1;
  for (std::int64_t step = 0; step < 30; ++step) least = std::min(least, at(law, "kl", step).value());
  EXPECT_LT(least, 0.01);
  EXPECT_NEAR(law.stationary("kl").value(), 0.196, 5e-4);
  EXPECT_FALSE(law.steps_to("kl", 0.1));
}

TEST(ExactLaw, GivesNothingOnceMassHasEscaped) {
  for (const CsvRow& row : reference_table("escape.csv")) {
    ExactLaw law = ExactLaw::of(spec_of(row)).value();
    EXPECT_FALSE(at(law, "r2", row.whole("k"))) << describe(row);
    EXPECT_FALSE(law.steps_to("kl", 1e3)) << describe(row);
  }
  EXPECT_FALSE(ExactLaw::of({.potential = {"gaussian"}, .dim = 3, .step_size = 2}).value().stationary("kl"));
}

TEST(ExactLaw, IsAbsentWhereNoReductionHolds) {
  const Spec plain{.potential = {"power-mix"}, .dim = 3, .step_size = 0.01};
  const auto exists_with = [&](const auto& change) {
    Spec spec = plain;
    change(spec);
    return ExactLaw::of(spec).has_value();
  };
  EXPECT_TRUE(exists_with([](Spec&) {}));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.init = from_sigma(1, 0.5); }));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.scheme.name = "tamed-coordinate"; }));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.scheme.name = "mala"; }));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.step_decay = 0.5; }));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.potential.name = "funnel"; }));
  EXPECT_FALSE(exists_with([](Spec& spec) { spec.preconditioner.name = "dense"; }));
  EXPECT_THROW(exists_with([](Spec& spec) { spec.step_size = -1; }), InputError);
}

}  // namespace
}  // namespace mixula::test
