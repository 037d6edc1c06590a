// Error bars and floors of the estimators that compare matrices, against 200 seeds. Their arithmetic is shared by the
// back ends, so the CPU runs it.
#include <cmath>
#include <functional>

#include "metrics/gaussian_fits.hpp"
#include "metrics/kernel_distance.hpp"
#include "metrics/neighbour_kl.hpp"
#include "metrics/sinkhorn.hpp"
#include "metrics/stein.hpp"
#include "support/clouds.hpp"
#include "support/floors.hpp"

namespace mixula::test {
namespace {

using metrics::KernelDistance;
using metrics::Reading;

constexpr int cloud_seeds = 200;

/// Both samples are logistic, which no formula for Gaussians fits.
struct Trial {
  Bench& bench;
  Points x;
  Points y;
  backend::Matrix x_weights;
  backend::Matrix y_weights;

  [[nodiscard]] metrics::Sample sample() const { return {bench.put(x), x_weights}; }
  [[nodiscard]] metrics::Sample reference() const { return {bench.put(y), y_weights}; }
  [[nodiscard]] metrics::MomentFit fit(const Points& points) const {
    return metrics::fit_moments(bench.device(), bench.workspace(), bench.put(points));
  }

  [[nodiscard]] metrics::MomentFit exact_moments() const {
    metrics::Square covariance(x.dim);
    for (Index j = 0; j < x.dim; ++j) covariance(j, j) = pi * pi / 3;
    return metrics::MomentFit::exact({std::vector<double>(x.dim), covariance});
  }
};

template <KernelDistance::Kind Kind>
Reading kernel(const Trial& t) {
  return KernelDistance(t.bench.device(), t.bench.workspace(), t.reference(), Kind)(t.sample());
}

Reading sinkhorn(const Trial& t) {
  return metrics::SinkhornDivergence(t.bench.device(), t.bench.workspace(), t.reference())(t.sample());
}

Reading knn(const Trial& t) {
  return metrics::NeighbourKl(t.bench.device(), t.bench.workspace(), t.bench.put(t.y))(t.bench.put(t.x));
}

Reading ksd(const Trial& t) {
  Points gradients = t.x;
  for (double& value : gradients.values) value = std::tanh(value / 2);
  return metrics::SteinDiscrepancy(t.bench.device(), t.bench.workspace(), t.x.dim)(t.bench.put(t.x),
                                                                                   t.bench.put(gradients));
}

template <auto Distance, bool Exact>
Reading fits(const Trial& t) {
  metrics::GaussianFits reference(Exact ? t.exact_moments() : t.fit(t.y));
  return std::invoke(Distance, reference, t.fit(t.x));
}

struct Case {
  const char* name;
  Reading (*estimate)(const Trial&);
  Index rows;
  double shift;  ///< With a scale of 1/2, it takes a sample at least 5 floors away.
  bool weighted = false;
};

std::ostream& operator<<(std::ostream& out, const Case& estimator) { return out << estimator.name; }

class CloudCalibration : public testing::TestWithParam<Case> {
 protected:
  static std::vector<Reading> over_seeds(Index dim, double scale, double shift) {
    const Case& estimator = GetParam();
    std::vector<Reading> readings;
    for (std::uint64_t seed = 0; seed < cloud_seeds; ++seed) {
      Bench bench({Backend::cpu, Precision::float32});
      const auto weights = [&](Index rows) {
        Points uneven{1, {}};
        for (Index row = 0; row < rows; ++row) uneven.values.push_back(row % 3 == 0 ? 5 : 1);
        return estimator.weighted ? bench.put(uneven) : backend::Matrix{};
      };
      const Index others = estimator.rows * 3 / 2;
      readings.push_back(
          estimator.estimate({bench, logistic_points(estimator.rows, dim, 2 * seed).moved(scale, {shift}),
                              logistic_points(others, dim, 2 * seed + 1), weights(estimator.rows), weights(others)}));
    }
    return readings;
  }
};

TEST_P(CloudCalibration, APerfectSampleSeldomPassesTheFloorButComesNearIt) {
  FloorPasses passes;
  for (const Index dim : {2, 16}) {
    int above = 0;
    metrics::WeightedMoments values;
    metrics::WeightedMoments floors;
    for (const Reading& reading : over_seeds(dim, 1, 0)) {
      above += reading.value <= reading.floor ? 0 : 1;
      values.add(reading.value);
      floors.add(reading.floor);
    }
    passes.add(GetParam().name, above, cloud_seeds);
    EXPECT_LT(floors.mean(), values.mean() + 5 * std::sqrt(values.variance())) << dim;
  }
  passes.expect_one_in_twenty_at_most();
}

TEST_P(CloudCalibration, TheErrorMatchesTheSpread) {
  for (const Index dim : {2, 16}) {
    metrics::WeightedMoments values;
    metrics::WeightedMoments squared_errors;
    metrics::WeightedMoments floors;
    for (const Reading& reading : over_seeds(dim, 0.5, GetParam().shift)) {
      values.add(reading.value);
      squared_errors.add(reading.standard_error * reading.standard_error);
      floors.add(reading.floor);
    }
    ASSERT_GE(values.mean(), 5 * floors.mean()) << dim;
    const double ratio = std::sqrt(squared_errors.mean() / values.sample_variance());
    EXPECT_TRUE(ratio >= 0.7 && ratio <= 1.4) << "dim " << dim << ": stderr is " << ratio << " times the spread";
  }
}

using metrics::GaussianFits;

INSTANTIATE_TEST_SUITE_P(, CloudCalibration,
                         testing::Values(Case{"Sinkhorn", sinkhorn, 64, 16},
                                         Case{"WeightedSinkhorn", sinkhorn, 64, 20, true},
                                         Case{"Mmd", kernel<KernelDistance::Kind::mmd>, 200, 0},
                                         Case{"WeightedMmd", kernel<KernelDistance::Kind::mmd>, 200, 1, true},
                                         Case{"Energy", kernel<KernelDistance::Kind::energy>, 200, 1},
                                         Case{"KlKnn", knn, 256, 2}, Case{"Ksd", ksd, 200, 1},
                                         Case{"KlGaussian", fits<&GaussianFits::kl, false>, 256, 1},
                                         Case{"KlToExactMoments", fits<&GaussianFits::kl, true>, 256, 1},
                                         Case{"Bures", fits<&GaussianFits::bures, false>, 256, 10},
                                         Case{"BuresToExactMoments", fits<&GaussianFits::bures, true>, 256, 6}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mixula::test
