#include "support/trajectories.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/backends.hpp"
#include "support/plain.hpp"

namespace mixula::test {

std::vector<Component> some_potentials() {
  return {{"gaussian", {{"sigma", 1.3}}},
          {"gaussian", {{"sigma", 0.8}, {"mean", -2}}},
          {"power-mix", {{"exponents", {1.5, 2.5, 3}}, {"weights", {0.7, 1, 0.5}}}},
          {"linear-tails", {{"exponents", {0.5, 2}}}},
          {"double-well"},
          {"ripple"},
          {"student-t", {{"nu", 3.5}, {"scale", 1.2}}},
          {"gen-gaussian", {{"p", 2.5}}}};
}

std::vector<Component> some_schemes() {
  std::vector<Component> schemes{{"smoothed", {{"p", 1.5}, {"mu", 0.3}}}, {"zeroth-order", {{"p", 3}}}};
  for (const CatalogEntry& scheme : catalog().schemes) {
    if (scheme.name != "sgld") schemes.push_back({std::string(scheme.name)});
  }
  return schemes;
}

// Each step rounds the state and a drift no larger than it a few times over, and errors add up as a random walk.
//
// The noise has an error of its own. Its radius is sqrt(-2 ln u), and ln u is off by up to 2 epsilon, so a radius r is
// off by 2 epsilon / r: over the rare small radii that gives a root mean square of some 10 epsilon, and in the worst
// case sqrt(4 epsilon).
void expect_same_to_rounding(std::span<const double> actual, std::span<const double> expected, const Spec& spec,
                             std::int64_t steps) {
  ASSERT_EQ(actual.size(), expected.size());
  const double epsilon = spec.precision == Precision::float32 ? 0x1p-23 : 0x1p-52;
  const double noise = std::sqrt(2 * spec.step_size);
  double size = 0;
  std::vector<double> errors;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_TRUE(std::isfinite(actual[i])) << "entry " << i;
    size = std::max(size, std::abs(expected[i]));
    errors.push_back(std::abs(actual[i] - expected[i]));
  }
  std::ranges::sort(errors);
  const double usual = epsilon * (4 * size + 10 * noise) * std::sqrt(steps);
  EXPECT_LE(errors[errors.size() / 2], usual);
  EXPECT_LE(errors.back(), 8 * usual + noise * std::min(std::sqrt(4 * epsilon), 2 * epsilon / 1e-4));
}

void expect_plain_trajectories(const Spec& spec, std::int64_t steps) {
  Ensemble ensemble(spec);
  std::vector<double> start = ensemble.states();
  ensemble.advance(steps);
  const std::vector<double> end = ensemble.states();
  std::vector<double> actual;
  std::vector<double> expected;
  for (const std::int64_t chain : std::set<std::int64_t>{0, spec.chains / 2, spec.chains - 1}) {
    const std::span x = std::span(start).subspan(chain * spec.dim, spec.dim);
    plain::advance(ensemble.spec(), chain, 0, steps, x);
    expected.append_range(x);
    actual.insert(actual.end(), end.begin() + chain * spec.dim, end.begin() + (chain + 1) * spec.dim);
  }
  expect_same_to_rounding(actual, expected, ensemble.spec(), steps);
}

}  // namespace mixula::test
