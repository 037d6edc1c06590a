// Each scheme against what is known of its law.
#include <gmock/gmock.h>

#include <cmath>

#include "support/backends.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

class Schemes : public OnEachPlatform {
 protected:
  /// Started from the target, so that only the scheme's bias has to settle.
  [[nodiscard]] Ensemble settled(const Component& potential, const Component& scheme, std::int64_t dim, double eta,
                                 std::int64_t steps) const {
    Ensemble ensemble(here({.potential = potential,
                            .scheme = scheme,
                            .init = {"target"},
                            .dim = dim,
                            .chains = sized(65536, 2048),
                            .step_size = eta,
                            .seed = 11}));
    ensemble.advance(steps);
    return ensemble;
  }

  void expect_gaussian_variance(const Component& scheme, double eta, double variance) const {
    // The mean makes the second one a separable potential to the back ends.
    for (const double mean : {0.0, 1.0}) {
      Ensemble ensemble = settled({"gaussian", {{"mean", mean}}}, scheme, 5, eta, 50);
      for (const Estimate& estimate : ensemble.measure({"variance"})) {
        const Figures found(estimate);
        EXPECT_NEAR(found.value, variance, 4.5 * found.error) << scheme.name << " " << estimate.metric;
      }
    }
  }
};

double absolute_moment(double p, double order) {
  return std::pow(p, order / p) * std::tgamma((order + 1) / p) / std::tgamma(1 / p);
}

// With eta = sigma^2, one step from the origin is sqrt(2 eta) z - mu xi, and here mu xi is all that shows.
TEST_P(Schemes, TheGeneralisedNormalHasItsMoments) {
  for (const double p : {1.0, 1.25, 1.5, 2.0, 4.0, 20.0}) {
    for (const std::int64_t dim : {16, 2000}) {
      const double mu = 1e5;
      Ensemble ensemble(here({.potential = {"gaussian"},
                              .scheme = {"smoothed", {{"p", p}, {"mu", mu}}},
                              .init = {"point"},
                              .dim = dim,
                              .chains = sized(1 << 21, 1 << 16) / dim,
                              .step_size = 1}));
      ensemble.advance(1);
      const std::vector<double> x = ensemble.states();
      const auto n = double(x.size());
      for (const double order : {1.0, 2.0, 4.0, p}) {
        double mean = 0;
        for (const double value : x) mean += std::pow(std::abs(value / mu), order) / n;
        const double exact = absolute_moment(p, order);
        EXPECT_NEAR(mean, exact, 4.5 * std::sqrt((absolute_moment(p, 2 * order) - exact * exact) / n))
            << p << " " << order;
      }
      double signed_mean = 0;
      double neighbours = 0;
      for (std::size_t i = 1; i < x.size(); ++i) {
        signed_mean += x[i] / mu / n;
        neighbours += x[i] * x[i - 1] / (mu * mu * n);
      }
      EXPECT_NEAR(signed_mean, 0, 4.5 * std::sqrt(absolute_moment(p, 2) / n));
      EXPECT_NEAR(neighbours, 0, 4.5 * absolute_moment(p, 2) / std::sqrt(n));
    }
  }
}

TEST_P(Schemes, SmoothedMeetsItsStationaryLaws) {
  const std::vector<CsvRow> rows = reference_table("smoothed_1d.csv");
  ASSERT_EQ(rows.size(), 16);
  for (const CsvRow& row : rows) {
    SCOPED_TRACE(describe(row) + row.text("p"));
    const double eta = row.number("eta");
    Component scheme{"smoothed", {{"p", row.number("p")}}};
    if (row.number("mu") == 1) scheme.parameters["mu"] = 1;
    Ensemble ensemble = settled(potential_of(row), scheme, 1, eta, std::llround(5 / eta));
    for (const auto& [metric, column] :
         {std::pair{"r2", "E_r2"}, std::pair{"kl", "KL"}, std::pair{"w1", "W1"}, std::pair{"w2", "W2"}}) {
      const Figures found = measured(ensemble, metric);
      const double truth = row.number(column);
      const double unresolved = small() && truth < found.floor ? found.floor : 0;
      EXPECT_NEAR(found.value, truth, 4.5 * found.error + 0.01 * truth + unresolved) << metric;
    }
  }
}

TEST_P(Schemes, EachMeetsItsClosedFormOnAGaussian) {
  const double eta = 0.4;
  const double contraction = 1 - (1 - eta) * (1 - eta);
  expect_gaussian_variance({"smoothed", {{"p", 1}, {"mu", 2}}}, eta, (2 * eta + eta * eta * 4 * 2) / contraction);
  // The gradient is <x, xi> xi, whose mean square is (dim + 2) |x|^2.
  expect_gaussian_variance({"zeroth-order"}, 0.1, 2 / (2 - 0.1 * 7));
  // For p = 1 it is <x, xi> sign(xi), and E xi^2 = 2.
  expect_gaussian_variance({"zeroth-order", {{"p", 1}}}, 0.05, 2 / (2 - 0.05 * 10));
  expect_gaussian_variance({"mala"}, 0.7, 1);
  expect_gaussian_variance({"leimkuhler-matthews"}, 0.7, 1);
  expect_gaussian_variance({"baoab", {{"friction", 0.7}}}, 1.2, 1);
}

// On N(0, 1), x_1 = (1 - h^2 (1 + c) / 4) x_0 + h (1 + c) v_0 / 2 + h sqrt(1 - c^2) z / 2, with c = exp(-friction h).
TEST_P(Schemes, BaoabStartsWithHalfAKick) {
  for (const double friction : {0.001, 3.0}) {
    const double h = 0.8;
    const double c = std::exp(-friction * h);
    const double variance = std::pow(1 - h * h * (1 + c) / 4, 2) + h * h * (1 + c) / 2;
    Ensemble ensemble = settled({"gaussian"}, {"baoab", {{"friction", friction}}}, 5, h, 1);
    EXPECT_NEAR(measured(ensemble, "r2").value, 5 * variance, 4.5 * measured(ensemble, "r2").error);
  }
}

TEST_P(Schemes, MalaHasNoStepBiasWhereUlaHasMuch) {
  for (const Component& potential : {Component{"power-mix", {{"exponents", 1.5}}}, Component{"gen-gaussian"}}) {
    Ensemble exact(
        here({.potential = potential, .scheme = {"mala"}, .dim = 5, .chains = sized(65536, 2048), .step_size = 0.6}));
    exact.advance(100);
    Ensemble biased = settled(potential, {"ula"}, 5, 0.6, 30);
    for (const char* metric : {"kl", "w2"}) {
      EXPECT_LT(measured(exact, metric).value, 2 * measured(exact, metric).floor) << metric;
      EXPECT_GT(measured(biased, metric).value, 2 * measured(biased, metric).floor) << metric;
    }
  }
}

// On N(0, 1) the stationary rate is (2 / pi) atan(sqrt(8 / eta^3)).
TEST_P(Schemes, MalaAcceptsAtTheKnownRate) {
  Ensemble ensemble = settled({"gaussian"}, {"mala"}, 1, 1.5, 7);
  ensemble.advance(13);
  const Figures rate = measured(ensemble, "acceptance");
  EXPECT_NEAR(rate.value, std::atan(std::sqrt(8 / std::pow(1.5, 3))) / std::atan(1) / 2, 4.5 * rate.error);
  EXPECT_THAT(ensemble.spec().metrics, testing::Contains("acceptance"));
}

TEST_P(Schemes, ChainsThatMalaLeavesAtTheStartAreAPointMass) {
  Ensemble ensemble(
      here({.potential = {"gaussian"}, .scheme = {"mala"}, .init = {"point"}, .dim = 1, .step_size = 1.5}));
  ensemble.advance(1);
  EXPECT_EQ(measured(ensemble, "kl").method, "point mass");
}

MIXULA_ON_EACH_PLATFORM(Schemes);

struct Bias {
  double value = 0;
  double error = 0;
};

/// Of E x_j^2 on U = sum x_j^4 / 4, averaged over coordinates and over times that are far enough apart.
Bias bias_on_a_quartic(const Component& scheme, double eta, std::int64_t dim, std::int64_t coordinates) {
  constexpr int samples = 16;
  Ensemble ensemble({.potential = {"gen-gaussian", {{"p", 4}}},
                     .scheme = scheme,
                     .init = {"target"},
                     .dim = dim,
                     .chains = coordinates / dim,
                     .step_size = eta,
                     .backend = Backend::cpu});
  const std::int64_t leg = std::llround((scheme.name == "baoab" ? 3 : 1) / eta);
  ensemble.advance(3 * leg);
  Bias bias{-absolute_moment(4, 2)};
  for (int i = 0; i < samples; ++i) {
    ensemble.advance(leg);
    const Figures r2 = measured(ensemble, "r2");
    bias.value += r2.value / double(dim) / samples;
    bias.error = r2.error / double(dim) / std::sqrt(samples);
  }
  return bias;
}

// Halving the step must divide the bias by 2^order, to within the noise and a quarter for the next order's term.
TEST(OrderOfBias, IsOneWithPlainNoiseAndTwoWithAveragedNoise) {
  struct Case {
    Component scheme;
    double eta;
    std::int64_t dim;
    std::int64_t coordinates;
    int order;
  };
  for (const Case& one : {Case{{"smoothed"}, 0.02, 16, 1 << 19, 1}, Case{{"zeroth-order"}, 0.012, 2, 1 << 22, 1},
                          Case{{"leimkuhler-matthews"}, 0.16, 16, 1 << 23, 2}, Case{{"baoab"}, 0.36, 16, 1 << 23, 2}}) {
    const bool is_dear = one.scheme.name == "zeroth-order" || one.scheme.name == "baoab";
    if (is_dear && std::getenv("MIXULA_FULL_CALIBRATION") == nullptr) continue;
    SCOPED_TRACE(one.scheme.name);
    const Bias coarse = bias_on_a_quartic(one.scheme, one.eta, one.dim, one.coordinates);
    const Bias fine = bias_on_a_quartic(one.scheme, one.eta / 2, one.dim, one.coordinates);
    const double expected = std::ldexp(coarse.value, -one.order);
    const double tolerance = 4.5 * fine.error + std::abs(expected) / 4;
    EXPECT_NEAR(fine.value, expected, tolerance);
    EXPECT_LT(tolerance, std::abs(coarse.value) / 4) << "too noisy to tell the two orders apart";
  }
}

TEST(ChoiceOfPrecision, DifferencesThatFloat32WouldLoseGetFloat64) {
  const auto chosen = [](const Component& potential, const Component& scheme, double step_size) {
    return Ensemble({.potential = potential,
                     .scheme = scheme,
                     .init = {"target"},
                     .dim = 3,
                     .chains = 1,
                     .step_size = step_size})
        .spec()
        .precision;
  };
  const Component cancelling{"power-mix", {{"exponents", {2, 4, 6}}, {"weights", {40000, -400, 1}}}};
  EXPECT_EQ(chosen(cancelling, {"mala"}, 3e-6), Precision::float64);
  EXPECT_EQ(chosen({"gaussian", {{"sigma", 1e5}}}, {"zeroth-order", {{"mu", 0.01}}}, 1e9), Precision::float64);
  EXPECT_EQ(chosen({"linear-tails"}, {"smoothed", {{"mu", 1e20}}}, 0.05), Precision::float64);
  EXPECT_EQ(chosen({"power-mix"}, {"mala"}, 0.01), Precision::float32);
  EXPECT_THAT(refusal_of([&] { return chosen({"gaussian"}, {"zeroth-order", {{"mu", 1e-20}}}, 0.05); }),
              testing::HasSubstr("raise scheme.mu"));
}

TEST(Warnings, EachSchemeHasItsOwnLimit) {
  using testing::Contains;
  using testing::HasSubstr;
  const auto warnings = [](const char* potential, const Component& scheme, double step_size, double start = 0) {
    return Ensemble({.potential = {potential},
                     .scheme = scheme,
                     .init = {"point", {{"at", start}}},
                     .dim = 8,
                     .chains = 1,
                     .step_size = step_size})
        .warnings();
  };
  EXPECT_THAT(warnings("gaussian", {"zeroth-order"}, 0.21), Contains(HasSubstr("below 0.2")));
  EXPECT_THAT(warnings("gaussian", {"baoab"}, 2.1), Contains(HasSubstr("below 2")));
  EXPECT_THAT(warnings("gaussian", {"baoab"}, 1.9), testing::IsEmpty());
  EXPECT_THAT(warnings("double-well", {"smoothed", {{"mu", 3}}}, 0.05), Contains(HasSubstr("scheme.mu")));
  EXPECT_THAT(warnings("double-well", {"mala"}, 0.05, 10), Contains(HasSubstr("hardly move")));
}

TEST(ChoiceOfPrecision, MalaOnLargeEnergiesGetsFloat64) {
  Spec spec{.potential = {"gaussian"}, .scheme = {"mala"}, .dim = 100000, .chains = 1, .step_size = 0.01};
  EXPECT_EQ(Ensemble(spec).spec().precision, Precision::float64);
  spec.precision = Precision::float32;
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), testing::HasSubstr("subtracts energies"));
}

}  // namespace
}  // namespace mixula::test
