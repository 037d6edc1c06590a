#include <gmock/gmock.h>

#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>
#include <mixula/theory.hpp>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "support/program.hpp"

namespace mixula::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Component typed(const std::string& name, const std::string& energy) { return {name, {{"energy", energy}}}; }
Component powers(std::vector<double> exponents) { return {"power-mix", {{"exponents", std::move(exponents)}}}; }

Theory theory_for(const Component& potential, std::int64_t dim, const std::vector<Setting>& claims = {}) {
  return theory_of({.potential = potential, .dim = dim}, claimed_assumptions(claims));
}

double figure(const Theory& theory, const std::string& name) { return theory.figure(name).value_or(std::nan("")); }

Theorem theorem(const Theory& theory, const std::string& id) {
  return *std::ranges::find(theory.theorems, id, &Theorem::id);
}

std::vector<std::string> applying(const Theory& theory) {
  std::vector<std::string> ids;
  for (const Theorem& result : theory.theorems) {
    if (result.obstacles.empty()) ids.push_back(result.id);
  }
  return ids;
}

std::string exponents(const Smoothness& bound) {
  if (!bound.holds()) return bound.verdict == Verdict::fails ? "fails" : "unknown";
  return to_text(bound.terms.front().alpha) + ".." + to_text(bound.terms.back().alpha) + " ell " + to_text(bound.ell);
}

std::string exponents(const Assumptions& found) {
  return exponents(found.gradient) + "; " + exponents(found.hessian) + "; " +
         (found.dissipativity.holds() ? to_text(found.dissipativity.beta) : "fails");
}

TEST(Rationals, RoundTripThroughDoublesAndObeyTheFieldLaws) {
  std::mt19937_64 random(3);
  const auto any = [&] { return Rational(std::int64_t(random() % 2001) - 1000, std::int64_t(random() % 999) + 1); };
  for (int trial = 0; trial < 2000; ++trial) {
    const Rational a = any();
    const Rational b = any();
    EXPECT_EQ(Rational::nearest(a.value(), 1e-12), a);
    EXPECT_EQ(a + b - b, a);
    EXPECT_EQ((a + b) * a, a * a + b * a);
    EXPECT_EQ(a < b, a.value() < b.value());
    EXPECT_EQ(a.ceiling().value(), std::ceil(a.value()));
  }
  EXPECT_EQ(to_text(Rational(-74, -4)), "37/2");
  EXPECT_THROW(static_cast<void>(Rational(1, 1LL << 40) * Rational(1, 1LL << 40)), InputError);
}

TEST(Theorems, GiveEveryReferenceExponentExactly) {
  for (const CsvRow& row : reference_table("exponents.csv")) {
    SCOPED_TRACE(row.text("theorem") + ", " + row.text("note"));
    const std::string& id = row.text("theorem");
    const bool is_smooth = id == "thm3" || id == "thm5-smooth";
    const std::string of = is_smooth || id == "thm2" || id == "thm5-hessian" ? "H" : "G";
    std::vector<Setting> constants{{"alpha_" + of, row.text("alpha") + "," + row.text("alpha_N")},
                                   {"ell_" + of, row.text("ell")},
                                   {"beta", row.text("beta")},
                                   {"log_sobolev", "yes"},
                                   {"R", "yes"}};
    if (is_smooth) constants.push_back({"alpha_G", "1"});
    const Theorem result = theorem(theory_of(claimed_assumptions(constants)), id);
    const Complexity corrected = result.corrected.value();
    const PrintedComplexity printed = result.printed.value();
    const Order transport = corrected.w2.value_or(corrected.w_beta).steps;
    const std::map<std::string, std::string> found{
        {"D_d", to_text(corrected.delta)},
        {"d", to_text(corrected.kl.steps.dim)},
        {"eps", to_text(corrected.kl.steps.inv_epsilon)},
        {"inv_gamma", to_text(corrected.inv_gamma)},
        {"tv_eps", to_text(corrected.tv.steps.inv_epsilon)},
        {"w_d", to_text(transport.dim)},
        {"w_eps", to_text(transport.inv_epsilon)},
        {"printed_d", to_text(printed.kl.dim)},
        {"printed_eps", to_text(printed.kl.inv_epsilon)},
        {"printed_inv_gamma", to_text(printed.inv_gamma)},
        {"printed_tv_eps", printed.tv ? to_text(printed.tv->inv_epsilon) : ""},
        {"printed_w_d", printed.w_beta ? to_text(printed.w_beta->dim) : ""},
        {"printed_w_eps", printed.w_beta ? to_text(printed.w_beta->inv_epsilon) : ""}};
    for (const auto& [column, text] : found) EXPECT_EQ(text, row.text(column)) << column;
  }
}

TEST(Theorems, ApplyOnlyWhereTheirHypothesesHold) {
  const Theory cubic = theory_for(powers({3}), 4);
  EXPECT_THAT(applying(cubic), ElementsAre("thm1", "cor1", "thm2", "thm5-hessian"));
  EXPECT_THAT(theorem(cubic, "thm4").obstacles, ElementsAre("needs ell_G = 0, not 1"));
  // eta = eps / (T D), with T of order d^8 / eps^3 and D of order d^(5/2).
  const Order inverse_step = theorem(cubic, "thm1").corrected.value().kl.inverse_step_size;
  EXPECT_EQ(inverse_step.dim, Rational(21, 2));
  EXPECT_EQ(inverse_step.inv_epsilon, 4);
  EXPECT_THAT(applying(theory_for(powers({1.5}), 4)), ElementsAre("thm1", "thm4", "thm5"));
  EXPECT_EQ(applying(theory_for({"ripple"}, 2)).size(), 8);
  EXPECT_THAT(applying(theory_for({"student-t"}, 2)), IsEmpty());
  EXPECT_THAT(applying(theory_for(powers({1}), 2)), IsEmpty());
}

TEST(Theorems, TheBestBoundFollowsPotentialSchemeAndMetric) {
  const auto best = [](const Component& potential, const char* metric, const char* scheme = "ula") -> std::string {
    const std::optional<Bound> bound = best_bound({.potential = potential, .scheme = {scheme}, .dim = 8}, metric);
    return bound ? bound->theorem + ": " + to_text(bound->dim) + ", " + to_text(bound->inv_epsilon) : "none";
  };
  EXPECT_EQ(best({"gaussian"}, "kl"), "Corollary 1: 1, 1");
  EXPECT_EQ(best({"gaussian"}, "w2"), "Corollary 1: 1, 2");
  EXPECT_EQ(best({"linear-tails"}, "tv"), "Theorem 3: 8, 4");
  EXPECT_EQ(best({"linear-tails"}, "w1"), "Theorem 3: 12, 4");
  EXPECT_EQ(best({"linear-tails"}, "w2"), "none");
  EXPECT_EQ(best(powers({1.5}), "w_beta"), "Theorem 1: 29, 39/2");
  EXPECT_EQ(best(typed("radial", "r^1.5"), "kl"), "Theorem 1: 16, 13/2");
  EXPECT_EQ(best(powers({1.5}), "kl", "smoothed"), "Theorem 4 (to the smoothed target): 17, 13/2");
  EXPECT_EQ(best(powers({1.5}), "kl", "tamed"), "none");
  EXPECT_EQ(best(powers({1.5}), "r2"), "none");
}

TEST(Assumptions, ATypedPotentialGetsTheExponentsOfItsBuiltInTwin) {
  const std::vector<std::pair<Component, Component>> twins{
      {{"gaussian"}, typed("radial", "r^2/2")},
      {powers({1.5}), typed("radial", "r^1.5")},
      {powers({1.25, 2}), typed("radial", "r^1.25 + r^2")},
      {powers({2.5, 3}), typed("radial", "r^2.5 + r^3")},
      {powers({1}), typed("radial", "r")},
      {{"linear-tails"}, typed("radial", "sqrt(1 + r^2)")},
      {{"double-well"}, typed("radial", "r^4/4 - r^2/2")},
      {{"ripple"}, typed("radial", "r^2/2 + max(0, 1 - r^2/16)^3 * cos(3*r)")},
      {{"student-t"}, typed("radial", "4 * log(1 + r^2/5)")},
      {{"gen-gaussian"}, typed("separable", "abs(x)^1.5 / 1.5")},
      {{"double-well"}, typed("formula", "(x[0]^2 + x[1]^2 + x[2]^2)^2/4 - (x[0]^2 + x[1]^2 + x[2]^2)/2")}};
  for (const auto& [built_in, formula] : twins) {
    SCOPED_TRACE(formula.parameters.at("energy").texts.front());
    const Theory known = theory_for(built_in, 3);
    const Theory estimated = theory_for(formula, 3);
    EXPECT_EQ(exponents(estimated.assumptions), exponents(known.assumptions)) << to_text(estimated);
    if (formula.name != "formula") {
      EXPECT_EQ(applying(estimated), applying(known));
    }
  }
}

TEST(Assumptions, ANarrowBumpAndAVanishingPushAreFound) {
  const Assumptions bump = theory_for(typed("radial", "r^2/2 + exp(-100*(r - 30)^2)"), 3).assumptions;
  EXPECT_NEAR(bump.convex_outside.constant.value(), 30.07, 0.05);
  EXPECT_FALSE(theory_for(typed("radial", "r^2/2 + r*sin(r)"), 3).assumptions.dissipativity.holds());
}

TEST(Assumptions, SearchesFindSharpConstants) {
  const auto constant = [](const Smoothness& bound) { return bound.terms.at(0).constant.value(); };
  EXPECT_NEAR(constant(theory_for(typed("radial", "r^1.5"), 5).assumptions.gradient), 1.5 * std::numbers::sqrt2, 1e-3);
  EXPECT_NEAR(constant(theory_for({"linear-tails"}, 5).assumptions.hessian), 0.86, 0.005);
  const Assumptions ripple = theory_for({"ripple"}, 2).assumptions;
  EXPECT_NEAR(constant(ripple.gradient), 9.05, 0.01);
  EXPECT_NEAR(ripple.dissipativity.b.value(), 2.04, 0.01);
  EXPECT_NEAR(theory_for(typed("radial", "r^4/4 - r^2/2"), 2).assumptions.convex_outside.constant.value(), 1, 0.01);
}

TEST(Assumptions, AreFoundAwayFromTheOriginAndWithoutAProfile) {
  const auto found = [](const Component& potential, std::int64_t dim) {
    return exponents(theory_for(potential, dim).assumptions);
  };
  EXPECT_EQ(found(typed("radial", "r^2/2 + abs(r - 1.3)^1.5 + 1.5*sqrt(1.3)*r"), 2), "1/2..1 ell 0; fails; 2");
  EXPECT_EQ(found(typed("separable", "x^2 + abs(x - 0.7)"), 2), "fails; fails; 2");
  EXPECT_EQ(found({"mixture", {{"centres", {-2, 2}}}}, 2), "1..1 ell 0; 1..1 ell 0; 2");
  EXPECT_EQ(found({"funnel"}, 2), "fails; fails; fails");
  EXPECT_EQ(found({"banana"}, 2), "1..1 ell 2; 1..1 ell 1; fails");
  EXPECT_EQ(theory_for(typed("radial", "r^2/2 + 2*cos(r)"), 2).assumptions.convex_outside.verdict, Verdict::fails);
}

TEST(Assumptions, NoSearchRefutesTheKnownConstantsOfRandomBuiltIns) {
  std::mt19937_64 random(11);
  const auto between = [&](int low, int high) { return double(low + int(random() % (high - low + 1))) / 20; };
  for (int trial = 0; trial < 12; ++trial) {
    Component potential{"gen-gaussian", {{"p", between(22, 90)}}};
    if (trial % 3 == 0) potential = powers({between(22, 90), between(40, 90)});
    if (trial % 3 == 1) potential = {"linear-tails", {{"exponents", {between(4, 39), between(21, 39)}}}};
    const Spec spec{.potential = potential, .dim = 1 + trial};
    const Theory known = theory_of(spec);
    const Theory checked = theory_of(spec, known.assumptions);
    EXPECT_EQ(applying(checked), applying(known)) << to_text(checked);
  }
}

TEST(Assumptions, AFalseClaimGetsACounterexample) {
  const Assumptions tight = theory_for(powers({1.5}), 3, {{"alpha_G", "1/2"}, {"L_G", "2"}}).assumptions;
  ASSERT_EQ(tight.gradient.verdict, Verdict::fails);
  const std::string& note = tight.gradient.note;
  const auto point_after = [&](const std::string& name) {
    const std::size_t start = note.find(name + " = ") + 4;
    return nlohmann::json::parse(note.substr(start, note.find(']', start) + 1 - start)).get<std::array<double, 2>>();
  };
  const auto [x, y] = std::pair{point_after("x"), point_after("y")};
  const auto gradient = [](const std::array<double, 2>& at, int j) {
    return 1.5 * at[j] / std::sqrt(std::hypot(at[0], at[1]));
  };
  EXPECT_GT(std::hypot(gradient(x, 0) - gradient(y, 0), gradient(x, 1) - gradient(y, 1)),
            2 * std::sqrt(std::hypot(x[0] - y[0], x[1] - y[1])));

  const auto claiming = [](const Component& potential, const std::vector<Setting>& claims) {
    return theory_for(potential, 3, claims).assumptions;
  };
  EXPECT_EQ(claiming(powers({1.5}), {{"alpha_G", "1/2"}, {"L_G", "2.13"}}).gradient.verdict, Verdict::given);
  EXPECT_EQ(claiming(powers({1.5}), {{"alpha_G", "1"}}).gradient.verdict, Verdict::fails);
  EXPECT_EQ(claiming(powers({1.5}), {{"alpha_G", "0.55"}}).gradient.verdict, Verdict::fails);
  EXPECT_EQ(claiming(powers({3}), {{"alpha_G", "1"}}).gradient.verdict, Verdict::fails);
  EXPECT_EQ(claiming(powers({3}), {{"alpha_G", "2/3"}, {"ell_G", "4/3"}}).gradient.verdict, Verdict::given);
  EXPECT_EQ(claiming({"linear-tails", {{"exponents", 1.5}}}, {{"alpha_H", "1"}}).hessian.verdict, Verdict::fails);
  EXPECT_EQ(claiming(powers({1.5}), {{"beta", "1.6"}}).dissipativity.verdict, Verdict::fails);
  EXPECT_EQ(claiming({"double-well"}, {{"beta", "4"}, {"a", "1/2"}, {"b", "0.4"}}).dissipativity.verdict,
            Verdict::fails);
  EXPECT_EQ(claiming({"double-well"}, {{"R", "0.9"}}).convex_outside.verdict, Verdict::fails);
  EXPECT_EQ(claiming({"gaussian"}, {{"poincare", "1.01"}}).poincare.verdict, Verdict::fails);
}

TEST(Assumptions, BadConstantsAreRefusedByName) {
  const auto refused = [](const std::vector<Setting>& constants, const std::string& part) {
    EXPECT_THAT([&] { static_cast<void>(theory_of(claimed_assumptions(constants))); },
                ThrowsMessage<InputError>(HasSubstr(part)));
  };
  refused({{"alpha_g", "1"}}, "alpha_G");
  refused({{"alpha_G", "3/2"}}, "alpha_G = 3/2: must be at most 1");
  refused({{"beta", "1/0"}}, "beta = 1/0");
  refused({{"beta", "two"}}, "must be a number");
  refused({{"L_G", "2"}}, "also needs alpha_G");
  refused({{"alpha_G", "1/2"}, {"beta", "2"}}, "limits it to 3/2");
}

TEST(Figures, MatchEveryReferenceTargetToFiveDigits) {
  for (const CsvRow& row : reference_table("targets.csv")) {
    const Theory theory = theory_for(potential_of(row), row.whole("d"));
    for (const auto& [column, text] : row.cells) {
      if (column == "potential" || column == "params" || column == "d") continue;
      EXPECT_NEAR(figure(theory, column), std::stod(text), 1e-5 * std::abs(std::stod(text))) << describe(row) << column;
    }
  }
}

TEST(Figures, HaveTheirClosedForms) {
  EXPECT_NEAR(figure(theory_for(powers({1}), 7), "poincare"), 7.0 / 64, 1e-6);
  // exp(x) is a gamma variate of shape 3, so Z = Gamma(3).
  EXPECT_NEAR(figure(theory_for(typed("separable", "exp(x) - 3*x"), 5), "log_Z"), 5 * std::log(2), 1e-8);
  const Theory shifted = theory_for(typed("separable", "(x - 3)^2 / 8"), 5);
  EXPECT_NEAR(figure(shifted, "poincare"), 0.25, 1e-6);
  EXPECT_NEAR(figure(shifted, "E_r"), 2 * 8 * std::sqrt(2 / std::numbers::pi) / 3, 1e-6);
  const Theory heavy = theory_for({"student-t", {{"nu", 3.0}}}, 4);
  EXPECT_NEAR(figure(heavy, "E_r2"), 4 * 3, 1e-6);
  EXPECT_TRUE(std::isinf(figure(heavy, "E_r4")));
  EXPECT_EQ(figure(heavy, "poincare"), 0);
}

TEST(Figures, TheEnvelopeBoundsTheGap) {
  const Theory ripple = theory_for({"ripple"}, 2);
  EXPECT_NEAR(figure(ripple, "oscillation"), 1.36894, 1e-5);
  EXPECT_NEAR(figure(ripple, "holley_stroock_bound"), 0.302, 5e-4);
  EXPECT_NEAR(figure(ripple, "printed_log_gamma_factor"), -1157, 1);
  for (const std::int64_t dim : {1, 3, 30}) {
    const Theory well = theory_for({"double-well"}, dim);
    EXPECT_NEAR(figure(well, "oscillation"), 0.25, 1e-7);
    EXPECT_LT(figure(well, "holley_stroock_bound"), figure(well, "poincare"));
  }
}

TEST(Figures, OfTheStartAndTheStepMatchTheReference) {
  for (const CsvRow& row : reference_table("ula_law.csv")) {
    if (row.text("k") != "0") continue;
    EXPECT_NEAR(figure(theory_of(spec_of(row)), "initial_kl"), row.number("KL"), 1e-6 * row.number("KL"))
        << describe(row);
  }
  for (const CsvRow& row : reference_table("escape.csv")) {
    if (row.whole("k") != 100) continue;
    EXPECT_NEAR(figure(theory_of(spec_of(row)), "flip_radius"), row.number("flip_radius"), 1e-5);
  }
  const Spec off_centre{.potential = {"gaussian"}, .init = {"gaussian", {{"mean", {1, 0, 2}}}}, .dim = 3};
  EXPECT_NEAR(figure(theory_of(off_centre), "initial_kl"), 2.5, 1e-9);
}

TEST(Figures, TheLemmasBoundWhatTheyClaimTo) {
  // For U = x^2/2 and Laplace noise, U_mu - U is mu^2 exactly, which the printed bound misses.
  const Theory smoothed =
      theory_of({.potential = {"gaussian"}, .scheme = {"smoothed", {{"p", 1.0}, {"mu", 0.1}}}, .dim = 1});
  EXPECT_NEAR(figure(smoothed, "energy_gap"), 0.01, 1e-12);
  EXPECT_NEAR(figure(smoothed, "printed_energy_gap"), 0.005, 1e-12);
  EXPECT_NEAR(figure(smoothed, "gradient_variance"), 0.02, 1e-12);

  for (const Component& potential : {Component{"gaussian"}, powers({1.5}), Component{"ripple"}}) {
    Spec spec{.potential = potential, .dim = 10};
    const Theory theory = theory_of(spec);
    spec.step_size = figure(theory, "moment_step_limit");
    ExactLaw law = ExactLaw::of(spec).value();
    const double beta = theory.assumptions.dissipativity.beta.value();
    for (const std::int64_t step : {0, 3, 30, 300}) {
      const auto value = [&](const char* metric) { return law.after(metric, std::array{step}).front().value(); };
      EXPECT_LE(value("w_beta"), figure(theory, "transport_constant") *
                                     (std::pow(value("kl"), 1 / beta) + std::pow(value("kl") / 2, 0.5 / beta)));
      EXPECT_LE(value("m_s") + 1 + figure(theory, "E_r2"),
                figure(theory, "moment_start") + figure(theory, "moment_growth") * double(step) * spec.step_size);
    }
  }
  // E exp(r^2/8) = (4/3)^(d/2) under N(0, I).
  EXPECT_NEAR(figure(theory_for({"gaussian"}, 10), "transport_constant"),
              2 * std::sqrt(8 * (1.5 + 5 * std::log(4.0 / 3))), 1e-8);
}

TEST(TheoryCommand, PrintsTextAndJsonWithoutStepsOrAPotential) {
  const Outcome text = Program("theory --potential power-mix --set potential.exponents=3 --dim 10").wait();
  ASSERT_EQ(text.status, 0) << text.err;
  EXPECT_THAT(text.out, AllOf(HasSubstr("d^(37/2) eps^-7"), HasSubstr("Theorem 4 does not apply"), HasSubstr("log_Z")));

  const Scratch scratch;
  const std::string spec = scratch.write("spec.toml", "potential = 'gaussian'\ndim = 2\nstep_size = 0.5\n").string();
  const nlohmann::json figures = nlohmann::json::parse(Program("theory --json " + spec).wait().out)["figures"];
  EXPECT_NEAR(figures["stationary_kl"].get<double>(), 1.0 / 3 - std::log(4.0 / 3), 1e-12);
  EXPECT_EQ(figures["flip_radius"], "inf");

  const Outcome given = Program("theory --json --assume alpha_G=2/3 --assume ell_G=4/3 --assume beta=3").wait();
  EXPECT_EQ(nlohmann::json::parse(given.out)["theorems"]["thm1"]["kl"]["steps"]["dim"], "23");
  EXPECT_EQ(Program("theory").wait().status, 2);
  EXPECT_EQ(Program("theory --assume beta").wait().status, 2);
  EXPECT_EQ(Program("theory --potential gaussian --dim 2 --out results").wait().status, 2);
}

}  // namespace
}  // namespace mixula::test
