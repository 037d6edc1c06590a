// Errors and floors over thousands of samples, which resolves faults of a few percent that 200 ensembles cannot.
#include <algorithm>
#include <cmath>
#include <random>

#include "metrics/law_comparison.hpp"
#include "model/problem.hpp"
#include "support/backends.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

using metrics::Reading;

class SharpErrors : public testing::Test {
 protected:
  static constexpr int samples = 4000;
  static constexpr Index sample_size = 1000;

  struct Summary {
    metrics::WeightedMoments values;
    metrics::WeightedMoments squared_errors;
    double share_above_floor = 0;
  };

  /// Of samples of N(shift, 1), measured against N(0, 1).
  template <class Measure>
  Summary summary_of(double shift, const Measure& measure) {
    std::mt19937_64 random(1);
    std::vector<double> sample(sample_size);
    Summary summary;
    for (int round = 0; round < samples; ++round) {
      std::ranges::generate(sample, [&] { return shift + draw_normal(random); });
      std::ranges::sort(sample);
      std::vector<double> at_ranks;
      for (const Index rank : comparison.grid().ranks) at_ranks.push_back(sample[rank]);
      const Reading reading = measure(at_ranks);
      summary.values.add(reading.value);
      summary.squared_errors.add(reading.standard_error * reading.standard_error);
      summary.share_above_floor += reading.value <= reading.floor ? 0 : 1.0 / samples;
    }
    return summary;
  }

  Summary of_kl(double shift) {
    return summary_of(shift, [&](const auto& values) { return comparison.kl(values, metrics::floor_risk); });
  }
  Summary of_w2(double shift) {
    return summary_of(shift,
                      [&](const auto& values) { return comparison.wasserstein(values, 2, metrics::floor_risk); });
  }

  metrics::LawComparison comparison{
      model::resolve({.potential = {"gaussian"}, .dim = 1, .step_size = 0.1}).laws.coordinate.value(), sample_size};
};

TEST_F(SharpErrors, KlIsUnbiasedAndPassesItsFloorOnceInTwenty) {
  const Summary kl = of_kl(0);
  EXPECT_NEAR(kl.values.mean(), 0, 4 * std::sqrt(kl.values.variance() / samples));
  EXPECT_NEAR(kl.share_above_floor, 0.05, 4 * std::sqrt(0.05 * 0.95 / samples));
}

// The floor is itself a quantile of 500 simulated samples.
TEST_F(SharpErrors, W2PassesItsFloorOnceInTwenty) {
  EXPECT_NEAR(of_w2(0).share_above_floor, 0.05, 3 * std::sqrt(0.05 * 0.95 * (1.0 / 500 + 1.0 / samples)));
}

TEST_F(SharpErrors, FarAboveTheFloorTheErrorIsTheSpread) {
  for (const Summary& each : {of_kl(1), of_w2(1)}) {
    EXPECT_NEAR(std::sqrt(each.squared_errors.mean() / each.values.variance()), 1, 4 / std::sqrt(2.0 * samples));
  }
}

// Its square is 2 / n. The estimate of that rests on (z^2 - 1)^2, whose variance is 56.
TEST(SharpErrorOfAVariance, IsThatOfANormalSample) {
  constexpr std::int64_t n = 65536;
  Ensemble ensemble({.potential = {"gaussian"}, .dim = 1, .chains = n, .step_size = 0.1, .backend = Backend::cpu});
  EXPECT_NEAR(n * std::pow(measured(ensemble, "variance").error, 2), 2, 4 * std::sqrt(56.0 / n));
}

}  // namespace
}  // namespace mixula::test
