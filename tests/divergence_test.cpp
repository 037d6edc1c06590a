#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "support/backends.hpp"
#include "support/plain.hpp"

namespace mixula::test {
namespace {

using testing::HasSubstr;

class Diverging : public OnEachPlatform {
 protected:
  [[nodiscard]] Spec quartic(double start) const {
    return here({.potential = {"power-mix", {{"exponents", 4}, {"weights", 0.25}}},
                 .init = {"point", {{"at", start}}},
                 .dim = 1,
                 .chains = 100,
                 .step_size = 0.1});
  }
};

TEST_P(Diverging, IsCountedAndLeavesNoFiniteEstimate) {
  Ensemble ensemble(quartic(10));
  EXPECT_THAT(ensemble.warnings(), testing::ElementsAre(HasSubstr("tamed")));
  ensemble.advance(20);
  EXPECT_EQ(ensemble.divergence().count, 100);
  EXPECT_EQ(ensemble.divergence().first_step, 0);
  for (const CatalogEntry& metric : catalog().metrics) {
    const Estimate estimate = ensemble.measure({std::string(metric.name)}).at(0);
    EXPECT_FALSE(estimate.value || estimate.standard_error) << metric.name;
  }
}

TEST_P(Diverging, TamingStaysFinite) {
  for (const char* scheme : {"tamed", "tamed-coordinate"}) {
    Spec spec = quartic(10);
    spec.scheme = {scheme};
    Ensemble ensemble(spec);
    ensemble.advance(100);
    EXPECT_EQ(ensemble.divergence().count, 0);
    EXPECT_LT(measured(ensemble, "r2").value, 2);
  }
}

TEST_P(Diverging, OverflowCountsHoweverLargeTheRadius) {
  Spec spec = quartic(10);
  spec.escape_radius = 1e300;
  Ensemble ensemble(spec);
  ensemble.advance(20);
  EXPECT_EQ(ensemble.divergence().count, 100);
  EXPECT_GT(ensemble.divergence().first_step, 2);
}

// Most of these chains would be back inside the radius a step later.
TEST_P(Diverging, IsSeenAtEveryStepAndIsForGood) {
  for (const std::int64_t dim : {3, 300, 20000}) {
    const double radius = 1.155 * (std::sqrt(dim) + 1.7);
    const std::int64_t chains = dim > 1000 ? 8 : 70;
    Ensemble ensemble(
        here({.potential = {"gaussian"}, .dim = dim, .chains = chains, .step_size = 0.5, .escape_radius = radius}));
    std::vector<double> x = ensemble.states();
    ensemble.advance(13);
    ensemble.advance(27);
    const std::vector<double> states = ensemble.states();

    Divergence expected;
    for (std::int64_t chain = 0; chain < chains; ++chain) {
      const std::span own = std::span(x).subspan(chain * dim, dim);
      std::int64_t step = 0;
      const auto inside = [&] { return 2 * plain::energy(ensemble.spec().potential, own) <= radius * radius; };
      while (inside() && step < 40) plain::advance(ensemble.spec(), chain, step++, 1, own);
      EXPECT_EQ(std::isnan(states[chain * dim + dim - 1]), !inside()) << chain;
      if (inside()) continue;
      ++expected.count;
      expected.first_step = std::min(step, expected.first_step.value_or(step));
    }
    EXPECT_GT(expected.count, 0) << dim;
    EXPECT_EQ(ensemble.divergence().count, expected.count);
    EXPECT_EQ(ensemble.divergence().first_step, expected.first_step);
  }
}

// Here |x| is near 26 while each coordinate flips at 10.
TEST_P(Diverging, AWideSeparableStateIsNotTakenForAnEscape) {
  Ensemble ensemble(here({.potential = {"gen-gaussian", {{"p", 4}}}, .dim = 1000, .chains = 8, .step_size = 0.02}));
  ensemble.advance(50);
  EXPECT_EQ(ensemble.divergence().count, 0);
  EXPECT_TRUE(ensemble.warnings().empty());
}

MIXULA_ON_EACH_PLATFORM(Diverging);

}  // namespace
}  // namespace mixula::test
