// Typed formulas, through the interpreter and the text of the generated code.
#include "formula/formula.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mixula/error.hpp>
#include <mixula/maths/elementary.hpp>

#include "formula/limits.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace mixula::formula {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

Formula radial(std::string_view text, const Values& values = {}) { return {text, Variable::radius, 3, values}; }
Formula separable(std::string_view text, const Values& values = {}) { return {text, Variable::coordinate, 3, values}; }
Formula general(std::string_view text, const Values& values = {}) { return {text, Variable::vector, 0, values}; }

struct Evaluation {
  double energy = 0;
  std::vector<double> gradient;
};

Evaluation evaluate(const Formula& formula, const std::vector<double>& x) {
  Evaluation result{0, std::vector<double>(x.size())};
  result.energy = formula.energy_and_gradient(x, result.gradient);
  return result;
}

std::string refusal(std::string_view text, Variable variable = Variable::coordinate, const Values& values = {},
                    std::int64_t dim = 2) {
  try {
    const Formula accepted(text, variable, dim, values);
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), Not(HasSubstr("\n")));
    return error.what();
  }
  return "accepted";
}

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string repeated(std::string_view part, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += part;
  return text;
}

/// A few dozen roundings.
double rounding(double value) { return 1e-14 * (1 + std::abs(value)); }

TEST(FormulaSyntax, OperatorsBindAsInMathematics) {
  const std::pair<const char*, double> at_three[] = {
      {"-x^2", -9},     {"2^x^2", 512},      {"x**2", 9},        {"x^-1", 1.0 / 3},      {"1/2*x", 1.5},
      {"x - 1 - 1", 1}, {"12/x/2", 2},       {"x*-2", -6},       {"+x - -x", 6},         {"2^-x*8", 1},
      {"(1 + x)*2", 8}, {"x + 1e-3", 3.001}, {".5*x + 5.", 6.5}, {"x\n\t+ 1\r\n", 4},    {"x*d", 9},
      {"(-x)^3", -27},  {"x*1E+2", 300},     {"x*pi", 3 * pi},   {"e^x", std::exp(3.0)}, {"sqrt((-x)^2)", 3},
  };
  for (const auto& [text, value] : at_three) EXPECT_NEAR(separable(text).energy(3.0), value, rounding(value)) << text;
}

TEST(FormulaSyntax, EachFunctionIsTheOneNamed) {
  constexpr double x = 0.7;
  const std::pair<const char*, double> cases[] = {
      {"abs(-x)", x},
      {"sqrt(x)", std::sqrt(x)},
      {"exp(x)", std::exp(x)},
      {"expm1(x)", std::expm1(x)},
      {"log(x)", std::log(x)},
      {"ln(x)", std::log(x)},
      {"log2(x)", std::log2(x)},
      {"log10(x)", std::log10(x)},
      {"log1p(x)", std::log1p(x)},
      {"sin(x)", std::sin(x)},
      {"cos(x)", std::cos(x)},
      {"tan(x)", std::tan(x)},
      {"sinh(x)", std::sinh(x)},
      {"cosh(x)", std::cosh(x)},
      {"tanh(x)", std::tanh(x)},
      {"atan(x)", std::atan(x)},
      {"sign(-x)", -1},
      {"min(2, x, 1)", x},
      {"max(x, 2, 1)", 2},
      {"pow(x, 2.3)", std::pow(x, 2.3)},
      {"softplus(x)", std::log1p(std::exp(x))},
      {"sigmoid(x)", 1 / (1 + std::exp(-x))},
      {"logsumexp(x, 1, -x)", std::log(std::exp(x) + std::numbers::e + std::exp(-x))},
  };
  for (const auto& [text, value] : cases) EXPECT_NEAR(separable(text).energy(x), value, rounding(value)) << text;
}

TEST(FormulaSyntax, RadialDerivativeIsByTheRadius) {
  for (const Formula& formula :
       {radial("r^2.5 + 0.5*r^3"), radial("r^a + w*r^b", {{"a", {2.5}}, {"w", {0.5}}, {"b", {3}}})}) {
    EXPECT_NEAR(formula.energy(4.0), 64, rounding(64));
    EXPECT_NEAR(formula.derivative(4.0), 44, rounding(44));
    EXPECT_FLOAT_EQ(formula.derivative(4.0F), 44);
  }
}

TEST(FormulaSyntax, TheHighestIndexGivesTheDimension) {
  const Formula banana = general("x[0]^2/2 + (x[1] - x[0]^2)^2");
  ASSERT_EQ(banana.dim(), 2);
  const auto [energy, gradient] = evaluate(banana, {2, 1});
  EXPECT_EQ(energy, 11);
  EXPECT_THAT(gradient, ElementsAre(26, -6));
}

TEST(FormulaSyntax, SumsNestAndIndexLists) {
  const Formula formula("sum(i, 0, d - 2, sum(j, i + 1, d - 1, y[j - 1]*x[i]*x[j])) + r^2", Variable::vector, 3,
                        {{"y", {10, 100}}});
  const auto [energy, gradient] = evaluate(formula, {1, 2, 3});
  EXPECT_EQ(energy, 20 + 300 + 600 + 14);
  EXPECT_THAT(gradient, ElementsAre(322, 314, 306));
}

TEST(FormulaSyntax, AnEmptySumIsZeroAndStillUsesItsParameters) {
  const Formula chain("x[0]^2 + sum(j, 1, d - 1, k*x[j]*x[j - 1])", Variable::vector, 1, {{"k", {2}}});
  EXPECT_EQ(evaluate(chain, {3}).energy, 9);
}

TEST(FormulaSyntax, IndexArithmeticIsExact) {
  // 49 * (1/49) and exp2(2 * log2(3)) both miss the whole number.
  EXPECT_EQ(general("sum(j, 0, 3^2, x[j]^2) + x[49/49]").dim(), 10);
}

TEST(FormulaSyntax, AParameterMayBeNamedE) { EXPECT_EQ(separable("e*x", {{"e", {2}}}).energy(3.0), 6); }

TEST(FormulaSyntax, ALongProfileIsInterpreted) {
  EXPECT_EQ(separable("sum(j, 1, 1000, abs(x - j))").energy(0.0), 500'500);
}

TEST(FormulaErrors, NameThePlaceAndQuoteIt) {
  EXPECT_THAT(refusal("x^2/sigm", Variable::coordinate, {{"sigma", {1}}}),
              AllOf(HasSubstr("formula, column 5, in \"x^2/sigm\""), HasSubstr("did you mean 'sigma'?")));
  EXPECT_THAT(refusal("x^2\n + sqr(x)\n + 1"),
              AllOf(HasSubstr("line 2, column 4, in \" + sqr(x)\""), HasSubstr("did you mean 'sqrt'?")));
  EXPECT_THAT(refusal(repeated("x + ", 50) + "$" + repeated("é", 50)),
              AllOf(HasSubstr("column 201"), HasSubstr("é...")));
}

TEST(FormulaErrors, SayWhatToWrite) {
  const std::pair<const char*, const char*> cases[] = {
      {"2r", "write 2*r"},
      {"2 x[0]", "write 2*x"},
      {"x(0)", "write x[0]"},
      {"x0", "write x[0]"},
      {"x_1", "write x[1]"},
      {"x^2", "write x[0]"},
      {"|r|", "write abs(x)"},
      {"1 − r", "plain minus"},
      {"r²", "x^2"},
      {"U = r", "right-hand side"},
      {"sin r", "write sin(z)"},
      {"pi(r)", "write pi*(...)"},
      {"pow(r)", "write pow(base, exponent)"},
      {"0,5*r", "0.5"},
      {" ", "empty"},
      {"r +", "it ends"},
      {"(r", "'(' has no ')'"},
      {"r)", "closes nothing"},
      {"x[0)", "expected ']'"},
      {"r[0]", "takes no index"},
      {"r\xff", "unexpected character"},
      {"1e999*r", "range of a double"},
      {"x[2]", "x[2] is out of range"},
      {"x[-1]", "x[-1] is out of range"},
      {"x[1/2]", "whole number"},
      {"x[r]", "cannot depend"},
      {"x[1]^2", "does not depend on x[0]"},
      {"x[0]^2 + 0*x[1]", "does not depend on x[1]"},
      {"r/0", "not finite"},
      {"r + log(-1)", "not finite"},
      {"sum(0, 0, 1, r)", "name the index first"},
      {"sum(d, 0, 1, r)", "already has a meaning"},
      {"sum(j, 0, 1, r) + j", "unknown name 'j'"},
      {"r + sum(j, 1, 0, typo)", "unknown name 'typo'"},
  };
  for (const auto& [text, advice] : cases) EXPECT_THAT(refusal(text, Variable::vector), HasSubstr(advice)) << text;
}

TEST(FormulaErrors, EachKindHasItsOwnVariable) {
  EXPECT_THAT(refusal("x^2", Variable::radius), HasSubstr("write r"));
  EXPECT_THAT(refusal("r^2"), HasSubstr("write abs(x)"));
  EXPECT_THAT(refusal("x[0]^2"), HasSubstr("write x,"));
  EXPECT_THAT(refusal("2", Variable::radius), HasSubstr("does not depend on r"));
  EXPECT_THAT(refusal("x[0]^2 + r", Variable::vector, {}, 0), HasSubstr("set dim"));
  EXPECT_THAT(refusal("x[0]^2 + x[2]^2", Variable::vector, {}, 0), HasSubstr("does not depend on x[1]"));
}

TEST(FormulaErrors, ParametersAreChecked) {
  const auto with = [](std::string_view text, const Values& values) { return refusal(text, Variable::radius, values); };
  EXPECT_THAT(with("r^2", {{"a", {1}}}), HasSubstr("never uses the parameter 'a'"));
  EXPECT_THAT(with("r^2", {{"d", {1}}}), HasSubstr("named like a variable"));
  EXPECT_THAT(with("exp*r", {{"exp", {1}}}), HasSubstr("named like a function"));
  EXPECT_THAT(with("y*r", {{"y", {1, 2}}}), HasSubstr("'y' is a list"));
  EXPECT_THAT(with("y[2]*r", {{"y", {1, 2}}}), HasSubstr("y[2] is out of range"));
  EXPECT_THAT(with("r/s", {{"s", {0}}}), HasSubstr("not finite"));
  EXPECT_THAT(with("a*r", {{"a", {std::nan("")}}}), HasSubstr("not finite"));
  EXPECT_THAT(with("a*r^8", {{"a", {1e308}}}), HasSubstr("derivative has a constant that is not finite"));
}

TEST(FormulaErrors, SizeIsLimited) {
  EXPECT_THAT(refusal(repeated("x+", max_text_bytes) + "x"), HasSubstr("bytes"));
  for (const char* opening : {"(", "-", "x^", "sin(", "x["}) {
    EXPECT_THAT(refusal(repeated(opening, 10'000) + "x"), HasSubstr("nested"));
  }
  for (const char* text : {"sum(j, 0, 1e18, x)", "sum(j, 0, 1e5, sin(j + x))", "sum(i, 0, 1e5, sum(j, 0, 1e5, x))"}) {
    EXPECT_THAT(refusal(text), HasSubstr("too large")) << text;
  }
  EXPECT_THAT(refusal("r^2", Variable::vector, {}, 10'000'000), HasSubstr("too large"));
  EXPECT_THAT(refusal("x[1e18]", Variable::vector, {}, 0), HasSubstr("too large"));
  EXPECT_EQ(separable(repeated("x+", 15'000) + "x").energy(1.0), 15'001);
}

TEST(FormulaCode, HoldsNoNameOfTheUsers) {
  EXPECT_THAT(general("sum(zebra, 0, 1, zulu[zebra]*x[zebra]^2)", {{"zulu", {1, 2}}}).code(),
              AllOf(Not(HasSubstr("zebra")), Not(HasSubstr("zulu"))));
}

TEST(FormulaCode, IsTheSameForEveryValueOfAParameterAndOfD) {
  const auto code = [](double a, double b, std::int64_t dim) {
    const char* text = "r^a + b*r^b/d + log(a*exp(r) + b*exp(-r)) + (a*r - b)^a";
    return Formula(text, Variable::radius, dim, {{"a", {a}}, {"b", {b}}}).code();
  };
  for (const double a : {0.0, 0.5, 1.0, 2.0, -1.0}) EXPECT_EQ(code(a, a, 1), code(2.5, 3.5, 1000)) << a;
}

TEST(FormulaCode, ArithmeticOnParametersIsDoneOnTheHost) {
  EXPECT_THAT(separable("x^2/(2*s^2)", {{"s", {4}}}).constants(), UnorderedElementsAre(1.0 / 32, 1.0 / 16));
  EXPECT_THAT(radial("r^a", {{"a", {5}}}).constants(), UnorderedElementsAre(2.5, 1.5, 5));
  EXPECT_THAT(radial("r^2").code(), HasSubstr("double constants[1];"));
}

TEST(FormulaCode, RadialPowersShareOneLogarithmAndNeedNoRadius) {
  const std::string mix = radial("r^a + w*r^b", {{"a", {2.5}}, {"w", {0.5}}, {"b", {3}}}).code();
  EXPECT_EQ(occurrences(mix, "mixula::log2("), 1);
  EXPECT_EQ(occurrences(mix, "mixula::log2_of_normal("), 1);
  EXPECT_EQ(occurrences(mix, "mixula::exp2_flushing("), 4);
  EXPECT_THAT(mix, AllOf(Not(HasSubstr("sqrt")), Not(HasSubstr("reciprocal")), Not(HasSubstr("pow"))));
  for (const char* polynomial : {"r^4/4 - r^2/2", "r*r", "(r/3)^2"}) {
    EXPECT_THAT(radial(polynomial).code(), Not(HasSubstr("= mixula::"))) << polynomial;
  }
}

TEST(FormulaCode, SetsEveryGradientEntryOnce) {
  const std::string code = general("x[0]^2 + sign(x[1]) + x[2]*x[0]").code();
  for (int j = 0; j < 3; ++j) EXPECT_EQ(occurrences(code, fmt::format("g.set({},", j)), 1);
  EXPECT_EQ(occurrences(code, "g.set("), 3);
}

TEST(FormulaKinks, PowersAreFlatAtTheOrigin) {
  for (const double p : {0.3, 0.5, 1.0, 1.5, 2.0}) {
    const Values values{{"p", {p}}};
    for (const Formula& formula : {separable(fmt::format("abs(x)^{}", p)), separable("abs(x)^p", values),
                                   separable("(p*x^2)^p", values), radial("r^p", values)}) {
      EXPECT_EQ(formula.energy(0.0F), 0) << formula.code();
      EXPECT_EQ(formula.derivative(0.0F), 0) << formula.code();
      EXPECT_EQ(formula.derivative(0.0), 0) << formula.code();
    }
  }
  for (const char* text : {"sqrt(abs(x))", "sqrt(x*x)", "max(x, -x)", "abs(x)^(1 + x^2)"}) {
    EXPECT_EQ(separable(text).derivative(0.0F), 0) << text;
  }
  for (const char* text :
       {"sqrt(x[0]^2 + x[1]^2)", "(x[0]^2 + x[1]^2)^0.75", "sqrt(x[0]^2 - x[0]*x[1] + x[1]^2)", "r"}) {
    const auto [energy, gradient] = evaluate({text, Variable::vector, 2, {}}, {0, 0});
    EXPECT_EQ(energy, 0) << text;
    EXPECT_THAT(gradient, ElementsAre(0, 0)) << text;
  }
}

TEST(FormulaKinks, AParameterExponentKeepsItsSpecialCases) {
  EXPECT_EQ(radial("r^p", {{"p", {0}}}).energy(0.0F), 1);
  EXPECT_EQ(separable("x^p", {{"p", {1}}}).derivative(0.0), 1);
  EXPECT_EQ(separable("x^p", {{"p", {3}}}).energy(-2.0), -8);
  EXPECT_EQ(separable("x^p", {{"p", {3}}}).derivative(-2.0), 12);
  EXPECT_EQ(separable("abs(x)^p", {{"p", {2}}}).derivative(-2.0), -4);
}

TEST(FormulaExtremes, LogarithmsOfExponentialsFollowTheirAsymptotes) {
  struct Line {
    double slope;
    double offset;
  };
  const std::tuple<Formula, Line, Line> left_and_right[] = {
      {separable("log(1 + exp(x))"), {0, 0}, {1, 0}},
      {separable("log1p(exp(x))"), {0, 0}, {1, 0}},
      {separable("log(1 + exp(2*x)/25)"), {0, 0}, {2, -std::log(25)}},
      {separable("log(exp(x) + exp(2*x))"), {1, 0}, {2, 0}},
      {separable("log(0.25*exp(x) + 0.75*e^(2*x))"), {1, std::log(0.25)}, {2, std::log(0.75)}},
      {separable("log(w*exp(x) + (1 - w)*exp(2*x))", {{"w", {0.5}}}), {1, -ln2}, {2, -ln2}},
      {separable("log(w*exp(x) + (1 - w)*exp(2*x))", {{"w", {0}}}), {2, 0}, {2, 0}},
      {separable("logsumexp(x, 2*x, 3*x)"), {1, 0}, {3, 0}},
      {separable("log(cosh(x))"), {-1, -ln2}, {1, -ln2}},
      {separable("log(2*cosh(x)^2)"), {-2, -ln2}, {2, -ln2}},
      {separable("log(sigmoid(x))"), {1, 0}, {0, 0}},
  };
  for (const auto& [formula, left, right] : left_and_right) {
    for (const float x : {-1e4F, -100.0F, 100.0F, 1e4F}) {
      const Line line = x < 0 ? left : right;
      const double value = line.slope * x + line.offset;
      constexpr double few_roundings = 4 * std::numeric_limits<float>::epsilon();
      EXPECT_NEAR(formula.energy(x), value, few_roundings * (1 + std::abs(value))) << x << formula.code();
      EXPECT_NEAR(formula.derivative(x), line.slope, few_roundings * 3) << x << formula.code();
    }
  }
}

TEST(FormulaExtremes, AQuotientOfLargeNumbersKeepsItsDerivative) {
  EXPECT_NEAR(separable("exp(x)/(1 + exp(x))").derivative(60.0F), 0, 4 * std::numeric_limits<float>::epsilon());
}

/// Random text, with its value worked out alongside by libm, so that a wrong simplification cannot hide.
class RandomExpressions {
 public:
  struct Sample {
    std::string text;
    double value;
  };

  explicit RandomExpressions(std::vector<Sample> leaves) : leaves_(std::move(leaves)) {}

  Sample draw(int depth) {
    if (depth == 0) return leaves_[engine_() % leaves_.size()];
    const Sample left = draw(depth - 1);
    const Sample right = draw(static_cast<int>(engine_() % depth));
    const double a = left.value;
    const double b = right.value;
    const std::pair<const char*, double> forms[] = {
        {"{0} + {1}", a + b},
        {"{0} - {1}", a - b},
        {"{0}*{1}", a * b},
        {"{0}*{1}*{0}", a * b * a},
        {"{0}/(1 + {1}^2)", a / (1 + b * b)},
        {"{0}/exp(sin({1}))", a / std::exp(std::sin(b))},
        {"-{0}^3/4", -a * a * a / 4},
        {"abs({0})^2.5", std::pow(std::abs(a), 2.5)},
        {"({0}^2)^1.3", std::pow(a * a, 1.3)},
        {"(2 + sin({0}))^-1.5", std::pow(2 + std::sin(a), -1.5)},
        {"(2 + cos({0}))^atan({1})", std::pow(2 + std::cos(a), std::atan(b))},
        {"sqrt(1 + {0}^2)", std::sqrt(1 + a * a)},
        {"tan(tanh({0}))", std::tan(std::tanh(a))},
        {"sinh(atan({0})) - cosh(sin({1}))", std::sinh(std::atan(a)) - std::cosh(std::sin(b))},
        {"expm1(sigmoid({0}))", std::expm1(1 / (1 + std::exp(-a)))},
        {"log1p({0}^2) + log10(2 + cos({1}))", std::log1p(a * a) + std::log10(2 + std::cos(b))},
        {"log(3 + 2*exp({0}))", std::log(3 + 2 * std::exp(a))},
        {"log(exp({0})/3 + 2*exp({1}) + 1)", std::log(std::exp(a) / 3 + 2 * std::exp(b) + 1)},
        {"log(cosh({0}))", std::log(std::cosh(a))},
        {"max({0}, {1}) - min({0}, 0.3)/2", std::max(a, b) - std::min(a, 0.3) / 2},
    };
    const auto& [form, value] = forms[engine_() % std::size(forms)];
    if (!(std::abs(value) < 10)) return draw(depth);  // Bounded values keep the errors below bounded.
    return {fmt::format("({})", fmt::format(fmt::runtime(form), left.text, right.text)), value};
  }

 private:
  std::vector<Sample> leaves_;
  std::mt19937 engine_{7};
};

// With h = 1e-6, rounding leaves a central difference about 1e-15 / h = 1e-9 out, and truncation less. A wrong rule is
// out by the size of the derivative.
constexpr double h = 1e-6;
double difference_error(double derivative) { return 1e-7 * (1 + std::abs(derivative)); }

TEST(FormulaProperty, RandomVectorFormulasMatchLibmAndFiniteDifferences) {
  const std::vector<double> x{0.83, -1.21};
  RandomExpressions random({{"x[0]", x[0]}, {"x[1]", x[1]}, {"r", std::hypot(x[0], x[1])}, {"a", -0.6}, {"2", 2}});
  for (int trial = 0; trial < 1000; ++trial) {
    const auto [text, value] = random.draw(1 + trial % 4);
    const Formula formula(text + " + a*r^2", Variable::vector, 2, {{"a", {-0.6}}});
    const auto [energy, gradient] = evaluate(formula, x);
    ASSERT_NEAR(energy, value - 0.6 * (x[0] * x[0] + x[1] * x[1]), 1e-12) << text;
    for (const int j : {0, 1}) {
      std::vector<double> above = x;
      std::vector<double> below = x;
      above[j] += h;
      below[j] -= h;
      const double slope = (evaluate(formula, above).energy - evaluate(formula, below).energy) / (2 * h);
      ASSERT_NEAR(gradient[j], slope, difference_error(slope)) << text;
    }
  }
}

TEST(FormulaProperty, RandomProfilesMatchLibmAndFiniteDifferences) {
  for (const auto& [variable, name, at] :
       {std::tuple{Variable::radius, "r", 1.17}, {Variable::coordinate, "x", -0.83}}) {
    const std::string power = fmt::format("(abs({})^a)", name);
    const double power_value = std::pow(std::abs(at), 0.6);
    RandomExpressions random({{name, at}, {power, power_value}, {"a", 0.6}, {"2", 2}});
    for (int trial = 0; trial < 500; ++trial) {
      const auto [text, value] = random.draw(1 + trial % 4);
      const Formula formula(fmt::format("{} + a*{}", text, power), variable, 2, {{"a", {0.6}}});
      ASSERT_NEAR(formula.energy(at), value + 0.6 * power_value, 1e-12) << text;
      const double slope = (formula.energy(at + h) - formula.energy(at - h)) / (2 * h);
      ASSERT_NEAR(formula.derivative(at), slope, difference_error(slope)) << text;
    }
  }
}

template <class Real>
class Elementary : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Elementary, Precisions, );

TYPED_TEST(Elementary, MatchesLibm) {
  using Real = TypeParam;
  for (int step = -400; step <= 88; ++step) {
    for (const double direction : {-1.0, 1.0}) {
      const auto x = static_cast<Real>(direction * std::exp(step / 20.0));
      const long double wide = x;
      // Rounding x / ln 2 or x / 2 pi costs |x| roundings.
      const long double tolerance = (4 + std::abs(wide)) * std::numeric_limits<Real>::epsilon();
      const auto expect = [&](const char* name, Real actual, long double exact, long double scale) {
        EXPECT_LE(std::abs(actual - exact), tolerance * std::abs(scale)) << name << " of " << x;
      };
      const auto expect_relative = [&](const char* name, Real actual, long double exact) {
        expect(name, actual, exact, exact);
      };
      expect_relative("expm1", mixula::expm1(x), std::expm1(wide));
      expect_relative("atan", mixula::atan(x), std::atan(wide));
      expect_relative("sinh", mixula::sinh(x), std::sinh(wide));
      expect_relative("cosh", mixula::cosh(x), std::cosh(wide));
      expect_relative("tanh", mixula::tanh(x), std::tanh(wide));
      expect_relative("softplus", mixula::softplus(x), std::log1p(std::exp(wide)));
      expect_relative("sigmoid", mixula::sigmoid(x), 1 / (1 + std::exp(-wide)));
      expect("log_cosh", mixula::log_cosh(x), std::log1p(2 * std::pow(std::sinh(wide / 2), 2)), wide);
      expect("sin", mixula::sin(x), std::sin(wide), 1);
      expect("cos", mixula::cos(x), std::cos(wide), 1);
      expect("tan", mixula::tan(x), std::tan(wide), 1 + std::pow(std::tan(wide), 2));
    }
  }
}

TYPED_TEST(Elementary, ReachesItsLimits) {
  using Real = TypeParam;
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  EXPECT_EQ(mixula::tanh(-infinity), -1);
  EXPECT_EQ(mixula::atan(infinity), Real(pi / 2));
  EXPECT_EQ(mixula::expm1(-infinity), -1);
  EXPECT_EQ(mixula::sinh(-infinity), -infinity);
  EXPECT_EQ(mixula::sigmoid(infinity), 1);
  EXPECT_EQ(mixula::softplus(-infinity), 0);
  EXPECT_EQ(mixula::sign(Real(0)), 0);
  EXPECT_TRUE(std::isnan(mixula::sign(std::numeric_limits<Real>::quiet_NaN())));
}

}  // namespace
}  // namespace mixula::formula
