#include <cmath>
#include <numeric>

#include "support/backends.hpp"
#include "support/plain.hpp"
#include "support/trajectories.hpp"

namespace mixula::test {
namespace {

class Noise : public OnEachPlatform {
 protected:
  /// With eta = sigma^2 a step forgets the state, and leaves sqrt(2 eta) = 1 times its noise.
  [[nodiscard]] Spec forgetful(std::int64_t dim, std::int64_t chains, std::uint64_t seed) const {
    return here({.potential = {"gaussian", {{"sigma", std::sqrt(0.5)}}},
                 .init = {"gaussian", {{"sigma", 1}}},
                 .dim = dim,
                 .chains = chains,
                 .step_size = 0.5,
                 .seed = seed});
  }
};

void expect_uncorrelated(std::span<const double> a, std::span<const double> b) {
  const auto n = double(a.size());
  EXPECT_NEAR(std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / n, 0, 4 / std::sqrt(n));
}

TEST(PlainPhilox, GivesTheKnownAnswer) {
  EXPECT_EQ(plain::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (plain::Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_P(Noise, TheStartHasItsOwnStream) {
  Spec spec = forgetful(11, 200, 77);
  spec.first_chain = 1000;
  std::vector<double> expected;
  expected.reserve(std::size_t{11} * 200);
  for (std::uint32_t i = 0; i < 11 * 200; ++i) expected.push_back(plain::normal(77, 1, 0, 1000 + i / 11, i % 11));
  expect_same_to_rounding(Ensemble(spec).states(), expected, spec, 1);
}

TEST_P(Noise, NeighbouringChainsStepsAndSeedsAreUncorrelated) {
  const std::int64_t dim = 64;
  const auto draws = [&](std::uint64_t seed, std::int64_t steps) {
    Ensemble ensemble(forgetful(dim, sized(8192, 1024), seed));
    ensemble.advance(steps);
    return ensemble.states();
  };
  const std::vector<double> base = draws(5, 1);
  const std::span all(base);
  for (const std::int64_t lag : {std::int64_t{1}, std::int64_t{4}, dim}) {
    expect_uncorrelated(all.first(all.size() - lag), all.subspan(lag));
  }
  expect_uncorrelated(base, draws(5, 0));
  expect_uncorrelated(base, draws(5, 2));
  expect_uncorrelated(base, draws(6, 1));
  expect_uncorrelated(base, draws(6, 2));
  expect_uncorrelated(draws(5, 2), draws(6, 1));
}

TEST_P(Noise, TheTailsHaveTheirShare) {
  const std::int64_t rounds = sized(1024, 16);
  const double beyond = small() ? 4 : 5;
  Ensemble ensemble(forgetful(64, 4096, 0));
  double count = 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    ensemble.advance(1);
    for (const double z : ensemble.states()) count += std::abs(z) > beyond ? 1 : 0;
  }
  const double expected = double(rounds) * 64 * 4096 * std::erfc(beyond / std::sqrt(2));  // 154 of 2^28 beyond 5
  EXPECT_EQ(ensemble.divergence().count, 0);
  EXPECT_NEAR(count, expected, 4.5 * std::sqrt(expected));
}

MIXULA_ON_EACH_PLATFORM(Noise);

}  // namespace
}  // namespace mixula::test
