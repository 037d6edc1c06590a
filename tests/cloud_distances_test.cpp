// The estimators that compare two matrices: against POT, SciPy and closed forms, and on inputs that break other tools.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "metrics/gaussian_fits.hpp"
#include "metrics/kernel_distance.hpp"
#include "metrics/neighbour_kl.hpp"
#include "metrics/sinkhorn.hpp"
#include "metrics/stein.hpp"
#include "support/clouds.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using metrics::GaussianFits;
using metrics::KernelDistance;
using metrics::MomentFit;
using metrics::NeighbourKl;
using metrics::Reading;
using metrics::Sample;
using metrics::SinkhornDivergence;
using metrics::SteinDiscrepancy;
using testing::HasSubstr;

constexpr KernelDistance::Kind mmd = KernelDistance::Kind::mmd;
constexpr KernelDistance::Kind energy = KernelDistance::Kind::energy;

using test::expect_stored;

void expect_stored(const std::string& quantity, const Reading& reading) {
  expect_stored(quantity, reading.value);
  EXPECT_EQ(reading.method.find(','), std::string::npos) << reading.method;
}

void expect_missing(const Reading& reading, const std::string& why) {
  EXPECT_TRUE(std::isnan(reading.value)) << reading.value;
  EXPECT_THAT(reading.method, HasSubstr(why));
}

class CloudDistances : public OnEachBench {
 protected:
  /// Without a floor, which takes most of the time.
  Reading sinkhorn(const Sample& a, const Sample& b, metrics::SinkhornOptions options = {}) {
    options.splits = 0;
    return SinkhornDivergence(device(), workspace(), b, options)(a);
  }
  Reading kernel(KernelDistance::Kind kind, const Sample& a, const Sample& b, Index most_rows = 8192) {
    return KernelDistance(device(), workspace(), b, kind, most_rows)(a);
  }
  Reading knn(const Points& a, const Points& b) { return NeighbourKl(device(), workspace(), put(b))(put(a)); }
  Reading ksd(const Points& x, const Points& gradients, double length = 1) {
    return SteinDiscrepancy(device(), workspace(), x.dim, {.length = length})(put(x), put(gradients));
  }
  MomentFit fit(const Points& points) { return metrics::fit_moments(device(), workspace(), put(points)); }
};

TEST_P(CloudDistances, TransportAndKernelsAgreeWithPotAndSciPy) {
  const Stored x = stored("sample");
  const Stored y = stored("reference");
  for (const std::string prefix : {"", "weighted "}) {
    const Sample a{put(x.points), prefix.empty() ? backend::Matrix{} : put(x.weights)};
    const Sample b{put(y.points), prefix.empty() ? backend::Matrix{} : put(y.weights)};
    expect_stored(prefix + "sinkhorn", sinkhorn(a, b));
    expect_stored(prefix + "mmd", kernel(mmd, a, b));
    expect_stored(prefix + "energy_distance", kernel(energy, a, b));
  }
}

TEST_P(CloudDistances, NeighboursAndSteinAgreeWithSciPy) {
  const Points x = stored("sample").points;
  Points y = stored("reference").points;
  y.values.resize(x.values.size());
  expect_stored("kl_knn to as many rows", knn(x, y));
  Points gradients = x;
  for (double& value : gradients.values) value = value * value * value;
  expect_stored("ksd", ksd(x, gradients));
  expect_stored("ksd of length 3", ksd(x, gradients, 3));
}

TEST_P(CloudDistances, FitsAgreeWithNumPyAndPot) {
  const MomentFit x = fit(stored("sample").points);
  const MomentFit y = fit(stored("reference").points);
  for (int i = 0; i < 3; ++i) {
    expect_stored("mean " + std::to_string(i), x.moments.mean[i]);
    for (int j = 0; j < 3; ++j) {
      expect_stored("covariance " + std::to_string(i) + " " + std::to_string(j), x.covariance_reading(i, j));
    }
  }
  expect_stored("kl_gaussian", GaussianFits(y).kl(x));
  expect_stored("kl_gaussian to exact moments", GaussianFits(MomentFit::exact(y.moments)).kl(x));
  expect_stored("bures", GaussianFits(y).bures(x));
}

// N(shift, s^2) against N(0, 1).
TEST_P(CloudDistances, ConvergeToTheClosedFormsBetweenGaussians) {
  constexpr double shift = 1;
  constexpr double s = 0.7;
  const Index rows = sized(3000, 150);
  const Points x = normal_points(rows, 1, 1).moved(s, {shift});
  const Points y = normal_points(rows + 11, 1, 2);
  const auto expect_near = [&](const Reading& reading, double exact) {
    EXPECT_NEAR(reading.value, exact, 4 * reading.standard_error) << reading.method;
    EXPECT_LT(reading.standard_error, 5 * exact / std::sqrt(rows)) << reading.method;
  };

  const double kl = (s * s + shift * shift - 1) / 2 - std::log(s);
  expect_near(knn(x, y), kl);
  GaussianFits fits(fit(y));
  const MomentFit moments = fit(x);
  expect_near(fits.kl(moments), kl);
  expect_near(fits.bures(moments), std::hypot(shift, 1 - s));

  // The best plan between centred Gaussians is Gaussian, with this covariance.
  const auto entropic = [](double a, double b) {
    constexpr double epsilon = 0.05 * 2;
    const double c = std::sqrt(a * b + epsilon * epsilon / 16) - epsilon / 4;
    return a + b - 2 * c - epsilon / 2 * std::log(1 - c * c / (a * b));
  };
  expect_near(sinkhorn({put(x)}, {put(y)}),
              shift * shift + entropic(s * s, 1) - (entropic(s * s, s * s) + entropic(1, 1)) / 2);

  const auto between = [&](const auto& mean_of) {
    return 2 * mean_of(shift, 1 + s * s) - mean_of(0, 2 * s * s) - mean_of(0, 2);
  };
  expect_near(kernel(energy, {put(x)}, {put(y)}), between([](double mean, double variance) {
                const double z = mean / std::sqrt(2 * variance);
                return std::sqrt(2 * variance / pi) * std::exp(-z * z) + mean * std::erf(z);
              }));
  expect_near(kernel(mmd, {put(x)}, {put(y)}), between([](double mean, double variance) {
                constexpr double squared_median = 2 * 0.454936;
                const double total = squared_median + variance;
                return -std::sqrt(squared_median / total) * std::exp(-mean * mean / (2 * total));
              }));

  // For a shift alone the scores differ by a constant, which leaves shift^2 E k(X, X') = e^(1/8) K_0(1/8) / sqrt(4 pi).
  const Points moved = y.moved(1, {shift});
  expect_near(ksd(moved, moved), std::exp(0.125) * std::cyl_bessel_k(0, 0.125) / std::sqrt(4 * pi));
}

TEST_P(CloudDistances, SinkhornIsZeroOnItselfAndTheSquaredShiftAtAnyScale) {
  const Points cloud = normal_points(sized(500, 40), 2, 3).on_grid(1.0 / 256);
  for (const double scale : {1.0, 1000.0}) {
    SinkhornDivergence to_cloud(device(), workspace(), {put(cloud.moved(scale))}, {.splits = 0});
    const double itself = to_cloud({put(cloud.moved(scale))}).value;
    EXPECT_GE(itself, 0);
    EXPECT_LT(itself, 1e-6 * scale * scale);
    EXPECT_NEAR(to_cloud({put(cloud.moved(scale, {3 * scale, 4 * scale}))}).value, 25 * scale * scale,
                1e-6 * scale * scale);
  }
}

TEST_P(CloudDistances, SinkhornThatDoesNotConvergeIsAnError) {
  const Sample a{put(normal_points(40, 2, 4))};
  SinkhornDivergence hurried(device(), workspace(), {put(normal_points(40, 2, 5))},
                             {.epsilon = 0.001, .most_iterations = 30});
  EXPECT_THAT([&] { (void)hurried(a); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("did not converge")));
}

// A share of 0.01 has to cross from one point to the other. Entropy adds what the three plans' relative entropies say.
TEST_P(CloudDistances, SinkhornMovesALittleMassBetweenDistantModes) {
  const backend::Matrix points = put({1, {-50, 50}});
  const Reading reading =
      sinkhorn({points, put({1, {0.49, 0.51}})}, {points}, {.epsilon = 0.01, .most_iterations = 1000});
  const double cross = 0.49 * std::log(2) + 0.01 * std::log(0.02 / 0.51) - 0.5 * std::log(0.51);
  const double own = std::log(2) - 0.49 * std::log(0.49) - 0.51 * std::log(0.51);
  EXPECT_NEAR(reading.value, 100 + 50 * (cross - own / 2), 1e-4 * 100);
}

TEST_P(CloudDistances, SinkhornTakesSamplesFarWiderOrNarrowerThanTheReference) {
  const Points cloud = normal_points(40, 2, 6);
  const Sample point{put({2, {0, 0}})};
  SinkhornDivergence to_cloud(device(), workspace(), {put(cloud)}, {.splits = 0});
  const double to_point = sinkhorn({put(cloud)}, point).value;
  EXPECT_NEAR(to_cloud({put(cloud.moved(1e6))}).value, 1e12 * to_point, 1e-4 * 1e12 * to_point);
  // Against a point only the cloud's own transport is not forced, and that costs between 0 and epsilon log n.
  const double mean_square =
      std::inner_product(cloud.values.begin(), cloud.values.end(), cloud.values.begin(), 0.0) / 40;
  const double from_point = to_cloud(point).value;
  EXPECT_LT(from_point, to_point);
  EXPECT_LT(to_point, mean_square);
  EXPECT_GT(from_point, mean_square * (1 - 0.1 * std::log(40) / 2));
}

TEST_P(CloudDistances, OneRepeatedPointIsAtZeroFromItself) {
  const Points point{2, {0.1, -7e5}};
  const Sample a{put(point.each_repeated(9))};
  const Sample b{put(point.each_repeated(40))};
  for (const Reading& reading :
       {SinkhornDivergence(device(), workspace(), b, {.splits = 1})(a), kernel(mmd, a, b), kernel(energy, a, b)}) {
    EXPECT_EQ(reading.value, 0) << reading.method;
    EXPECT_EQ(reading.standard_error, 0) << reading.method;
    EXPECT_EQ(reading.floor, 0) << reading.method;
  }
  const Sample origin{put({2, {0, 0, 0, 0}})};
  const Sample corner{put({2, {3, 4, 3, 4}})};
  EXPECT_NEAR(sinkhorn(corner, origin).value, 25, 1e-12);
  EXPECT_NEAR(kernel(energy, corner, origin).value, 10, 40 * epsilon());
  EXPECT_EQ(kernel(mmd, corner, origin).value, 2);
}

// The sample of zeros is nearer by the value alone; only the floor shows that neither reading means much.
TEST_P(CloudDistances, SinkhornShowsItsFloorWhereAWrongSampleBeatsARightOne) {
  // The floor is extrapolated from halves and quarters of the reference, which takes a few dozen rows and eight splits.
  const Index rows = sized(500, 64);
  const Index dim = sized(100, 30);
  SinkhornDivergence to_reference(device(), workspace(), {put(normal_points(rows, dim, 7))}, {.splits = 8});
  const Reading right = to_reference({put(normal_points(rows, dim, 8))});
  EXPECT_LT(to_reference({put(normal_points(rows, dim, 8).moved(0))}).value, right.value);
  // A floor lies 1.645 errors above what a perfect sample reads on average.
  EXPECT_NEAR(right.floor - 1.645 * right.standard_error, right.value, 4 * right.standard_error);
}

TEST_P(CloudDistances, RepeatedRowsCountOnceAmongNeighboursAndAreNamed) {
  const Points x = normal_points(40, 2, 9).moved(1, {1});
  const Points y = normal_points(40, 2, 10);
  const Reading plain = knn(x, y);
  const Reading repeated = knn(x.each_repeated(2), y.each_repeated(10));
  EXPECT_EQ(repeated.value, plain.value);
  EXPECT_EQ(repeated.floor, plain.floor);
  EXPECT_THAT(repeated.method, HasSubstr("400 repeated rows"));
  EXPECT_NEAR(knn(y, y).value, std::log(40.0 / 39), 1e-12);
  expect_missing(knn(x.moved(0), y), "too few distinct rows: 1 and 40");
}

TEST_P(CloudDistances, NoValueChangesFarFromTheOrigin) {
  // Neighbouring numbers of float32 are this far apart out there.
  const Points x = normal_points(40, 2, 11).moved(1.5).on_grid(1.0 / 128);
  const Points y = normal_points(50, 2, 12).on_grid(1.0 / 128);
  const auto values = [&](double offset) {
    const Points a = x.moved(1, {offset, -offset});
    const Points b = y.moved(1, {offset, -offset});
    return std::vector{sinkhorn({put(a)}, {put(b)}).value, kernel(energy, {put(a)}, {put(b)}).value, knn(a, b).value,
                       ksd(a, x, 3).value, GaussianFits(fit(b)).kl(fit(a)).value};
  };
  EXPECT_THAT(values(1e5), testing::Pointwise(testing::DoubleNear(1e-5), values(0)));
  EXPECT_EQ(fit({1, {9999, 10000, 10001}}).moments.covariance(0, 0), 1);
}

TEST_P(CloudDistances, ASampleInDoubleMeetsAReferenceOfEitherPrecision) {
  const Sample reference{put(stored("reference").points)};
  expect_stored("energy_distance", kernel(energy, {bench().put_doubles(stored("sample").points)}, reference));
}

// Two chains sit at 0 and 1. One file lists them in turn, the other one after the other.
TEST_P(CloudDistances, ASubsampleMeetsEveryPartOfAnOrderedFile) {
  Points in_turn{1, std::vector<double>(6400)};
  for (std::size_t i = 0; i < in_turn.values.size(); ++i) in_turn.values[i] = double(i % 2);
  const Reading reading = kernel(energy, {put(in_turn)}, {put(Points{1, {0, 1}}.each_repeated(3200))}, 64);
  EXPECT_LT(reading.value, reading.floor);
  EXPECT_THAT(reading.method, HasSubstr("64 of 6400 rows against 64 of 6400 rows"));
}

TEST_P(CloudDistances, ARowWithoutWeightIsAsGoodAsAbsent) {
  Stored x = stored("sample");
  x.points.values.insert(x.points.values.end(), {30, 0, 0});
  x.weights.values.push_back(0);
  Stored y = stored("reference");
  y.points.values.insert(y.points.values.begin(), {0, -30, 0});
  y.weights.values.insert(y.weights.values.begin(), 0);
  const Sample a{put(x.points), put(x.weights)};
  const Sample b{put(y.points), put(y.weights)};
  expect_stored("weighted sinkhorn", sinkhorn(a, b));
  expect_stored("weighted energy_distance", kernel(energy, a, b));
}

TEST_P(CloudDistances, UnfitInputsAreRefused) {
  const backend::Matrix two = put({1, {3, 0}});
  const auto refusal = [&](const Sample& sample) { return refusal_of([&] { kernel(energy, sample, {two}); }); };
  EXPECT_THAT(refusal({two, put({1, {1, 1, 1}})}), HasSubstr("3 weights for 2 points"));
  EXPECT_THAT(refusal({two, put({1, {2, -1}})}), HasSubstr("negative or not finite"));
  EXPECT_THAT(refusal({two, put({1, {0, 0}})}), HasSubstr("add up to 0"));
  EXPECT_THAT(refusal({two.with_columns(2)}), HasSubstr("2 coordinates"));
  EXPECT_THAT(refusal({two.row_range(0, 0)}), HasSubstr("empty"));
  EXPECT_THAT(refusal_of([&] { sinkhorn({two}, {two}, {.epsilon = 0}); }), HasSubstr("epsilon"));
  EXPECT_THAT(refusal_of([&] { ksd({1, {1, 2, 3, 4}}, {1, {1, 2}}); }), HasSubstr("gradients"));
}

TEST_P(CloudDistances, AMissingValueSaysWhy) {
  const Points y = normal_points(12, 3, 13);
  Points flat = y;
  for (Index row = 0; row < flat.rows(); ++row) flat.values[3 * row + 2] = y(row, 0) - 3 * y(row, 1);
  GaussianFits fits(fit(y));
  expect_missing(fits.kl(fit(normal_points(7, 3, 14))), "too few rows: 7 where 3 dimensions need 8");
  expect_missing(fits.kl(fit(flat)), "sample's covariance is singular");
  expect_missing(GaussianFits(fit(flat)).kl(fit(y)), "reference's covariance is singular");
  expect_missing(kernel(energy, {put({3, {1, 2, 3}})}, {put(y)}), "too few rows");
  Points steep = y;
  for (double& value : steep.values) value *= GetParam().precision == Precision::float32 ? 1e30 : 1e200;
  expect_missing(ksd(y, steep), "overflows");
  expect_missing(kernel(energy, {put(steep)}, {put(y)}), "overflows");
  expect_missing(fits.kl(fit(steep)), "overflows");
}

MIXULA_ON_EACH_PLATFORM(CloudDistances);

class CudaClouds : public testing::Test {
 protected:
  void SetUp() override { need_gpu(); }
};

TEST_F(CudaClouds, NothingIsAllocatedAfterTheFirstMeasurement) {
  Bench bench({Backend::cuda, Precision::float32});
  backend::Device& device = bench.device();
  const backend::Matrix reference = bench.put(normal_points(32, 2, 1));
  const backend::Matrix first = bench.put(normal_points(40, 2, 2));
  const backend::Matrix second = bench.put(normal_points(40, 2, 3).moved(10));
  SinkhornDivergence sinkhorn(device, bench.workspace(), {reference}, {.splits = 1});
  KernelDistance kernel(device, bench.workspace(), {reference}, energy);
  NeighbourKl knn(device, bench.workspace(), reference);
  SteinDiscrepancy ksd(device, bench.workspace(), 2);
  const auto free_after = [&](const backend::Matrix& x) {
    EXPECT_TRUE(std::isfinite(sinkhorn({x}).value + kernel({x}).value + knn(x).value + ksd(x, x).value +
                              metrics::fit_moments(device, bench.workspace(), x).moments.mean[0]));
    return device.free_bytes();
  };
  const double settled = free_after(first);
  EXPECT_EQ(free_after(second), settled);
}

}  // namespace
}  // namespace mixula::test
