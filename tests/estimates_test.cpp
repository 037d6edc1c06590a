#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

class Estimates : public OnEachPlatform {
 protected:
  /// Chains that hold just these points, against a reference of just those.
  Ensemble holding(const std::vector<double>& points, std::int64_t dim, const std::vector<double>& reference = {},
                   std::int64_t directions = 16) {
    Spec spec = here({.potential = {"gaussian"},
                      .dim = dim,
                      .chains = std::int64_t(points.size()) / dim,
                      .step_size = 0.1,
                      .beta = 3,
                      .directions = directions});
    if (!reference.empty()) spec.reference = scratch_.write_sample(reference, dim);
    Ensemble ensemble(spec);
    ensemble.restore(points);
    return ensemble;
  }

  std::vector<double> normals(std::int64_t count, double mean = 0, double sd = 1) {
    std::vector<double> values(count);
    for (double& value : values) value = float(mean + sd * draw_normal(random_));
    return values;
  }

  [[nodiscard]] Spec offset_gaussian(const Component& potential, std::int64_t dim, double offset) const {
    std::vector<double> mean(dim, 0);
    mean.back() = offset;
    return here({.potential = potential,
                 .init = {"gaussian", {{"mean", mean}, {"sigma", 1}}},
                 .dim = dim,
                 .chains = sized(16384, 2048),
                 .step_size = 0.1});
  }

 private:
  Scratch scratch_;
  std::mt19937_64 random_{7};
};

/// Each point is repeated once for each of the other sample's, which makes the sizes equal.
double plain_wasserstein(std::vector<double> a, std::vector<double> b, double order) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  const std::size_t pieces = a.size() * b.size();
  double cost = 0;
  for (std::size_t i = 0; i < pieces; ++i) cost += std::pow(std::abs(a[i / b.size()] - b[i / a.size()]), order);
  return std::pow(cost / double(pieces), 1 / order);
}

TEST_P(Estimates, AVarianceDoesNotCancel) {
  Ensemble ensemble = holding({9999, 10000, 10001}, 1);
  EXPECT_EQ(measured(ensemble, "mean").value, 10000);
  EXPECT_EQ(measured(ensemble, "variance").value, 1);
}

TEST_P(Estimates, MomentsAreThePlainSums) {
  for (const auto& [dim, chains] : {std::pair{1, 40000}, std::pair{3, 4097}, std::pair{33, 31}, std::pair{9001, 5}}) {
    SCOPED_TRACE(dim);
    const std::vector<double> x = normals(std::int64_t{dim} * chains, 3, 2);
    Ensemble ensemble = holding(x, dim);
    const double r2 = std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / chains;
    EXPECT_NEAR(measured(ensemble, "r2").value, r2, 1e-11 * r2);
    EXPECT_NEAR(measured(ensemble, "m_s").value, 1 + r2, 1e-11 * r2);

    const std::vector<Estimate> found = ensemble.measure({"mean", "variance"});
    ASSERT_EQ(found.size(), 2 * dim);
    EXPECT_EQ(found.back().metric, "variance[" + std::to_string(dim - 1) + "]");
    for (int j = 0; j < dim; ++j) {
      double mean = 0;
      double variance = 0;
      for (int i = 0; i < chains; ++i) mean += x[i * dim + j] / chains;
      for (int i = 0; i < chains; ++i) variance += std::pow(x[i * dim + j] - mean, 2) / (chains - 1);
      ASSERT_NEAR(Figures(found[j]).value, mean, 1e-11);
      ASSERT_NEAR(Figures(found[j]).error, std::sqrt(variance / chains), 1e-11);
      ASSERT_NEAR(Figures(found[dim + j]).value, variance, 1e-10);
    }
  }
}

TEST_P(Estimates, SamplesOfUnequalSizeAreCoupledExactly) {
  Ensemble ensemble = holding({0, 1}, 1, {0, 1, 2});
  EXPECT_NEAR(measured(ensemble, "w1").value, 0.5, 1e-12);
  EXPECT_NEAR(measured(ensemble, "w2").value, std::sqrt(0.5), 1e-12);
  EXPECT_NEAR(measured(ensemble, "sliced_w2").value, std::sqrt(0.5), 1e-12);
  EXPECT_EQ(measured(ensemble, "w2").kind, Kind::exact);
  EXPECT_THAT(measured(ensemble, "w2").method, HasSubstr("3 rows of the reference file"));
}

TEST_P(Estimates, RandomSamplesOnALineAreCoupledExactly) {
  std::mt19937 sizes(3);
  for (int trial = 0; trial < 12; ++trial) {
    const std::vector<double> a = normals(1 + std::int64_t(sizes() % 400));
    const std::vector<double> b =
        normals(trial == 0 ? std::int64_t(a.size()) : 1 + std::int64_t(sizes() % 400), 0.3, 2);
    Ensemble ensemble = holding(a, 1, b);
    for (const auto& [metric, order] : {std::pair{"w1", 1}, std::pair{"w2", 2}, std::pair{"w_beta", 3}}) {
      EXPECT_NEAR(measured(ensemble, metric).value, plain_wasserstein(a, b, order), 1e-10)
          << a.size() << " " << b.size();
    }
  }
}

TEST_P(Estimates, OneRepeatedPointIsAtDistanceZeroFromItself) {
  Ensemble ensemble = holding(std::vector(60, 1.5), 3, std::vector(90, 1.5));
  for (const char* metric : {"w1", "w2", "sliced_w2"}) EXPECT_EQ(measured(ensemble, metric).value, 0) << metric;
}

// Along a direction u the distance is |<u, shift>|, whose mean square is |shift|^2 / d.
TEST_P(Estimates, AShiftedCopyIsAtTheDistanceOfItsShift) {
  const std::int64_t dim = 150;
  const std::vector<double> cloud = normals(300 * dim);
  std::vector<double> moved = cloud;
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += i % dim == 0 ? 3 : (i % dim == dim - 1 ? 4 : 0);
  Ensemble ensemble = holding(moved, dim, cloud, 203);
  const Figures sliced = measured(ensemble, "sliced_w2");
  EXPECT_NEAR(sliced.value, 5 / std::sqrt(dim), 4.5 * 5 / std::sqrt(dim) / std::sqrt(2 * 203));
  EXPECT_EQ(measured(ensemble, "sliced_w2").value, sliced.value) << "the second time uses the kept projections";
  const Figures w2 = measured(ensemble, "w2");
  EXPECT_NEAR(w2.value, 5, 1e-5);
  EXPECT_EQ(w2.kind, Kind::lower_bound);
}

TEST_P(Estimates, AWrongSampleDoesNotBeatARightOne) {
  const std::int64_t dim = sized(100, 10);
  const std::vector<double> reference = normals(500 * dim);
  Ensemble right = holding(normals(500 * dim), dim, reference);
  Ensemble wrong = holding(std::vector(500 * dim, 0.0), dim, reference);
  for (const char* metric : {"w2", "sliced_w2"}) {
    const Figures of_right = measured(right, metric);
    EXPECT_LT(of_right.value, 2 * of_right.floor) << metric;
    EXPECT_GT(measured(wrong, metric).value, 5 * of_right.floor) << metric;
  }
}

TEST_P(Estimates, SlicedW2BetweenGaussiansIsTheGapInScale) {
  Ensemble ensemble(here({.potential = {"gaussian", {{"mean", 50}}},
                          .init = {"gaussian", {{"sigma", 2}, {"mean", 50}}},
                          .dim = 33,
                          .chains = 4097,
                          .step_size = 0.1,
                          .directions = sized(128, 8)}));
  const Figures sliced = measured(ensemble, "sliced_w2");
  EXPECT_NEAR(sliced.value, 1, 4.5 * sliced.error);
  EXPECT_LT(sliced.error, 0.02);
}

// N(e_d, I) against N(0, I) has KL 1/2 and W2 1. Its radii alone show a KL of 0.0025.
TEST_P(Estimates, AnOffCentreStartGivesLowerBoundsThatSeeTheMean) {
  const Component radial{"power-mix", {{"exponents", 2}, {"weights", 0.5}}};
  for (const Component& potential : {Component{"gaussian"}, radial, Component{"gen-gaussian", {{"p", 2}}}}) {
    SCOPED_TRACE(potential.name);
    Ensemble ensemble(offset_gaussian(potential, 100, 1));
    for (const auto& [metric, truth] : {std::pair{"kl", 0.5}, std::pair{"w2", 1.0}, std::pair{"w1", 1.0},
                                        std::pair{"tv", std::erf(0.5 / std::sqrt(2))}}) {
      const Figures found = measured(ensemble, metric);
      EXPECT_EQ(found.kind, Kind::lower_bound) << metric;
      EXPECT_NEAR(found.value, truth, 4.5 * found.error + 0.02 * truth) << metric;
    }
  }
}

TEST_P(Estimates, AProductLawIsExactWhereverItStarts) {
  for (const std::int64_t dim : {1, 20}) {
    Spec spec = offset_gaussian({"gaussian", {{"mean", 4}}}, dim, 0);
    spec.init.parameters["mean"] = 4.5;
    Ensemble ensemble(spec);
    for (const auto& [metric, truth] : {std::pair{"kl", double(dim) / 8}, std::pair{"w2", std::sqrt(dim) / 2}}) {
      const Figures found = measured(ensemble, metric);
      EXPECT_EQ(found.kind, Kind::exact) << metric;
      EXPECT_NEAR(found.value, truth, 4.5 * found.error) << metric;
    }
  }
}

TEST_P(Estimates, ASchemeThatBreaksTheSymmetryGivesLowerBounds) {
  const auto kind_of = [&](const char* potential, const char* scheme, const char* metric) {
    Ensemble ensemble(here({.potential = {potential}, .scheme = {scheme}, .dim = 7, .chains = 70, .step_size = 0.02}));
    return measured(ensemble, metric).kind;
  };
  EXPECT_EQ(kind_of("double-well", "tamed", "kl"), Kind::exact);
  EXPECT_EQ(kind_of("double-well", "tamed-coordinate", "kl"), Kind::lower_bound);
  EXPECT_EQ(kind_of("gen-gaussian", "tamed-coordinate", "w2"), Kind::exact);
  EXPECT_EQ(kind_of("gen-gaussian", "tamed", "w2"), Kind::lower_bound);
  EXPECT_EQ(kind_of("gen-gaussian", "ula", "w1"), Kind::lower_bound);
  EXPECT_EQ(kind_of("gaussian", "tamed-coordinate", "kl"), Kind::exact);
}

// Averaged over a fast wave, KL(N(0, 1) | target) is ln E I0(A h^3), which quadrature puts at 0.180.
TEST_P(Estimates, KlResolvesAFastRipple) {
  Spec spec = here({.potential = {"ripple", {{"frequency", 100}}},
                    .init = {"gaussian", {{"sigma", 1}}},
                    .dim = 1,
                    .chains = 16384,
                    .step_size = 1e-5});
  Ensemble smooth(spec);
  EXPECT_NEAR(measured(smooth, "kl").value, 0.180, 4.5 * measured(smooth, "kl").error + 0.0018);

  spec.potential.parameters["amplitude"] = 10;
  spec.init = {"target"};
  Ensemble perfect(spec);
  EXPECT_LT(measured(perfect, "kl").value, 3 * measured(perfect, "kl").floor);
}

TEST_P(Estimates, AnOverflowingMomentSaysSo) {
  Spec spec = here({.potential = {"gaussian", {{"sigma", 1e13}}},
                    .init = {"target"},
                    .dim = 3,
                    .step_size = 1e24,
                    .moment_order = 32});
  Ensemble ensemble(spec);
  EXPECT_EQ(measured(ensemble, "m_s").method, "overflows float64");
  spec.moment_order = 16;
  Ensemble finite(spec);
  EXPECT_TRUE(std::isnan(measured(finite, "m_s").error)) << "its square overflows, which is no error of zero";
}

TEST_P(Estimates, APointMassHasInfiniteKlAndSaysSo) {
  Ensemble ensemble(here({.potential = {"gaussian"}, .init = {"point"}, .dim = 7, .chains = 4097, .step_size = 0.1}));
  EXPECT_TRUE(std::isinf(measured(ensemble, "kl").value));
  EXPECT_EQ(measured(ensemble, "kl").method, "point mass");
  EXPECT_EQ(measured(ensemble, "tv").value, 1);
  EXPECT_NEAR(measured(ensemble, "w2").value, std::sqrt(7), 1e-3);
}

TEST_P(Estimates, OneChainGivesValuesWithoutErrorBars) {
  Ensemble ensemble = holding({3, 4}, 2);
  EXPECT_EQ(measured(ensemble, "r2").value, 25);
  for (const char* metric : {"r2", "mean", "variance", "kl", "sliced_w2"}) {
    EXPECT_TRUE(std::isnan(measured(ensemble, metric).error)) << metric;
  }
  EXPECT_EQ(measured(ensemble, "kl").method, "too few chains");
}

TEST_P(Estimates, BitsDoNotDependOnThreads) {
  std::vector<std::string> metrics;
  for (const CatalogEntry& metric : catalog().metrics) metrics.emplace_back(metric.name);
  const auto figures = [&](std::int64_t threads) {
    Spec spec = offset_gaussian({"gaussian"}, 9, 1);
    spec.threads = threads;
    spec.directions = 5;
    spec.subsample = sized(300, 8);
    spec.chains = sized(spec.chains, 100);
    std::vector<std::optional<double>> all;
    for (const Estimate& one : Ensemble(spec).measure(metrics))
      all.insert(all.end(), {one.value, one.standard_error, one.floor});
    return all;
  };
  EXPECT_EQ(figures(1), figures(3));
}

MIXULA_ON_EACH_PLATFORM(Estimates);

}  // namespace
}  // namespace mixula::test
