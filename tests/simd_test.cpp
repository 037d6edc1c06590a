#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <limits>
#include <random>

#include "support/plain.hpp"
#include "support/random.hpp"
#include "support/simd_probe.hpp"

namespace mixula::test {
namespace {

struct Set {
  const char* name;
  std::int64_t target;
  const SimdProbe* probe;
};

std::ostream& operator<<(std::ostream& out, const Set& set) { return out << set.name; }

class Simd : public testing::TestWithParam<Set> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam().target) == 0) GTEST_SKIP() << "this processor lacks " << GetParam();
  }
};

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// `scale` is what the function's rounding is proportional to. Zeros, infinities and NaN must match exactly.
template <class T>
void expect_like_libm(double actual, T expected, double scale) {
  if (std::isnan(expected)) {
    EXPECT_TRUE(std::isnan(actual)) << actual;
  } else if (std::isinf(expected) || scale == 0) {
    EXPECT_EQ(actual, expected);
  } else {
    EXPECT_NEAR(actual, expected, 4 * std::numeric_limits<T>::epsilon() * scale + std::numeric_limits<T>::denorm_min());
  }
}

template <class T>
void expect_maths_like_libm(const PackProbe& probe) {
  std::vector<T> arguments{0, 1, -1, -2, 0.5, 3, 88.5, -100, 200, -200, 709, -740, 1000, -1000};
  for (const double special : {unbounded, -unbounded, std::nan("")}) arguments.push_back(T(special));
  arguments.push_back(std::numeric_limits<T>::denorm_min());
  arguments.push_back(std::numeric_limits<T>::max());
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) arguments.push_back(T(std::sinh(draw_uniform(random, -5.0, 5.0))));

  const auto power_scale = [](T value) {
    return value == 0 ? 0 : std::abs(value) * (1 + std::abs(std::log(std::abs(double{value}))));
  };
  for (const T x : arguments) {
    SCOPED_TRACE(x);
    expect_like_libm(probe.exp(x), std::exp(x), power_scale(std::exp(x)));
    expect_like_libm(probe.log(x), std::log(x), std::abs(std::log(x)));
    if (std::abs(x) < 1e4) {
      expect_like_libm(probe.sin(x), std::sin(x), 2 + std::abs(x));
      expect_like_libm(probe.cos(x), std::cos(x), 2 + std::abs(x));
    }
    for (const T y : {T(0), T(0.5), T(2), T(3), T(-1.5), T(-3)}) {
      SCOPED_TRACE(y);
      expect_like_libm(probe.pow(x, y), std::pow(x, y), power_scale(std::pow(x, y)));
    }
  }
}

TEST_P(Simd, Float32MathsAgreesWithLibmInAndOutOfRange) { expect_maths_like_libm<float>(GetParam().probe->float32); }

TEST_P(Simd, Float64MathsAgreesWithLibmInAndOutOfRange) { expect_maths_like_libm<double>(GetParam().probe->float64); }

TEST_P(Simd, PhiloxMatchesBitForBit) {
  std::mt19937 random(2);
  const auto word = [&] { return Word(random()); };
  for (int trial = 0; trial < 1000; ++trial) {
    const plain::Block counter{word(), word(), word(), word()};
    const Seed seed = Seed{word()} * word();
    const auto [x, y, z, w] =
        GetParam().probe->philox({counter[0], counter[1], counter[2], counter[3]}, seed, trial % 2 == 0);
    ASSERT_EQ((plain::Block{x, y, z, w}), plain::philox(counter, seed));
  }
}

TEST_P(Simd, ExtremeWordsGiveFiniteNormals) {
  for (const PackProbe& probe : {GetParam().probe->float32, GetParam().probe->float64}) {
    const double largest = std::sqrt(64 * ln2);
    EXPECT_NEAR(probe.normal(0, 0), largest, 1e-5);
    EXPECT_NEAR(probe.normal(-1, -1), largest, 1e-5);
    EXPECT_NEAR(probe.normal(0x1p31 - 1, 0), 0, 1e-4);
    EXPECT_NEAR(probe.normal(-0x1p31, -0x1p31), 0, 1e-4);
  }
}

#if HWY_ARCH_X86 && !defined(MIXULA_SANITIZED)
const std::vector<Set> sets{
    {"Avx512", HWY_AVX3, &avx512_probe}, {"Avx2", HWY_AVX2, &avx2_probe}, {"Baseline", -1, &baseline_probe}};
#else
const std::vector<Set> sets{{"Baseline", -1, &baseline_probe}};
#endif

INSTANTIATE_TEST_SUITE_P(, Simd, testing::ValuesIn(sets), testing::PrintToStringParamName());

}  // namespace
}  // namespace mixula::test
