// The law of the chains against values from quadrature.
#include <cmath>
#include <cstdlib>

#include "support/backends.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

class Law : public OnEachPlatform {
 protected:
  /// 65536, or on a slow GPU as many as a fixed number of updates allows. The CPU's float64, which is slow, takes the
  /// dearest rows with fewer unless the calibration is to be full.
  [[nodiscard]] std::int64_t chains_for(const Spec& spec) const {
    const bool is_dear =
        spec.backend == Backend::cpu && spec.precision == Precision::float64 && spec.dim * spec.steps > 10'000;
    const std::int64_t usual = is_dear && std::getenv("MIXULA_FULL_CALIBRATION") == nullptr ? 4096 : 65536;
    return sized(usual, std::clamp<std::int64_t>(2'000'000 / (spec.dim * (spec.steps + 1)), 64, 4096));
  }
};

void expect_distances_of(const CsvRow& row, Ensemble& ensemble) {
  for (const auto& [metric, column] : {std::pair{"r2", "E_r2"}, std::pair{"kl", "KL"}, std::pair{"w1", "W1"},
                                       std::pair{"w2", "W2"}, std::pair{"w_beta", "W_beta"}}) {
    if (!row.has(column)) continue;
    const Figures found = measured(ensemble, metric);
    const double truth = row.number(column);
    EXPECT_EQ(found.kind, Kind::exact) << metric;
    // With few chains a distance can lie under the floor, and is then not resolved.
    const bool resolved = ensemble.spec().chains == 65536 || !(truth < found.floor);
    EXPECT_NEAR(found.value, truth, 4.5 * found.error + 0.01 * truth + (resolved ? 0 : found.floor)) << metric;
  }
  if (!row.has("TV")) return;
  const Figures tv = measured(ensemble, "tv");
  const double truth = row.number("TV");
  EXPECT_EQ(tv.kind, Kind::lower_bound);
  EXPECT_LE(tv.value, 1.01 * truth + 4.5 * tv.error + (ensemble.spec().chains == 65536 ? 0 : tv.floor));
  EXPECT_GE(tv.value, truth / 2) << "a bound this loose would say little";
}

TEST_P(Law, EveryFiniteStepRowIsMet) {
  int rows = 0;
  std::optional<Ensemble> ensemble;
  std::string series;
  for (const CsvRow& row : reference_table("ula_law.csv")) {
    if (row.text("k") == "inf") continue;
    SCOPED_TRACE(describe(row));
    Spec spec = here(spec_of(row));
    spec.chains = chains_for(spec);
    // Rows that differ only in k are one run.
    CsvRow without_step = row;
    without_step.cells.erase("k");
    if (describe(without_step) != series || ensemble->spec().chains != spec.chains) {
      spec.seed = rows;
      ensemble.emplace(spec);
      series = describe(without_step);
    }
    ensemble->advance(spec.steps - ensemble->step());
    expect_distances_of(row, *ensemble);
    ++rows;
  }
  EXPECT_EQ(rows, 93);
}

TEST_P(Law, ChainsEscapeAtTheKnownRate) {
  const std::vector<CsvRow> rows = reference_table("escape.csv");
  ASSERT_EQ(rows.size(), 14);
  for (const CsvRow& row : rows) {
    SCOPED_TRACE(describe(row));
    Spec spec = here(spec_of(row));
    spec.chains = chains_for(spec);
    EXPECT_NEAR(Ensemble(spec).spec().escape_radius.value_or(0), 2 * row.number("flip_radius"),
                2e-6 * row.number("radius"));

    spec.escape_radius = row.number("radius");
    Ensemble ensemble(spec);
    ensemble.advance(spec.steps / 2);
    ensemble.advance(spec.steps - ensemble.step());
    const double p = row.number("P_escape");
    const auto n = double(spec.chains);
    EXPECT_NEAR(double(ensemble.divergence().count) / n, p, 4.5 * std::sqrt(p * (1 - p) / n) + 0.01 * p);
  }
}

TEST_P(Law, ExactDrawsHaveTheTargetsMoments) {
  for (const CsvRow& row : reference_table("targets.csv")) {
    const std::int64_t dim = row.whole("d");
    if (dim > sized(1000, 10)) continue;
    SCOPED_TRACE(describe(row));
    Ensemble ensemble(here({.potential = potential_of(row),
                            .init = {"target"},
                            .dim = dim,
                            .chains = sized(65536 / std::max<std::int64_t>(1, dim / 16), 2048),
                            .step_size = 0.01,
                            .moment_order = 4}));
    const double r2 = row.number("E_r2");
    for (const auto& [metric, truth] : {std::pair{"r2", r2}, std::pair{"energy", row.number("E_U")},
                                        std::pair{"m_s", 1 + 2 * r2 + row.number("E_r4")}, std::pair{"mean", 0.0},
                                        std::pair{"variance", r2 / double(dim)}}) {
      const Figures found = measured(ensemble, metric);
      EXPECT_NEAR(found.value, truth, 4.5 * found.error) << metric;
    }
  }
}

// On N(0, 1), ULA settles at variance 1 / (1 - eta/2), not 1. Here the two are 9 standard errors apart.
TEST_P(Law, TheGaussianHasItsKnownStepBias) {
  Ensemble ensemble(here({.potential = {"gaussian"}, .dim = 1, .chains = 65537, .step_size = 0.1}));
  ensemble.advance(60);
  const double expected = 1 / (1 - 0.05);
  EXPECT_NEAR(measured(ensemble, "variance").value, expected, 4.5 * expected * std::sqrt(2.0 / 65536));
}

TEST_P(Law, ADecreasingStepFollowsItsVarianceRecursion) {
  Ensemble ensemble(
      here({.potential = {"gaussian"}, .dim = 10, .chains = sized(65536, 4096), .step_size = 0.9, .step_decay = 0.5}));
  double variance = 1;
  for (int k = 0; k < 30; ++k) {
    const double eta = 0.9 / std::sqrt(k + 1);
    variance = (1 - eta) * (1 - eta) * variance + 2 * eta;
  }
  ensemble.advance(30);
  const Figures r2 = measured(ensemble, "r2");
  EXPECT_NEAR(r2.value, 10 * variance, 4.5 * r2.error);
}

TEST_P(Law, ATinyStepOnATinyScaleIsNotRoundedAway) {
  const std::int64_t chains = sized(65536, 4096);
  Ensemble ensemble(here({.potential = {"gaussian", {{"sigma", 0.001}}},
                          .init = {"point"},
                          .dim = 1,
                          .chains = chains,
                          .step_size = 1e-8}));
  const double tolerance = 4.5 * std::sqrt(2 / double(chains));
  ensemble.advance(1);
  EXPECT_NEAR(measured(ensemble, "variance").value / 2e-8, 1, tolerance);
  ensemble.advance(599);
  EXPECT_NEAR(measured(ensemble, "variance").value / 1.005e-6, 1, tolerance);
}

// Each step's drift is under half the spacing of a float32 coordinate. Without it, r would grow by eta a step.
TEST_P(Law, ASmallDriftIsNotRoundedAway) {
  Spec spec = here({.potential = {"linear-tails", {{"exponents", 1}}},
                    .init = {"target"},
                    .dim = 4096,
                    .chains = sized(64, 4),
                    .step_size = 1e-4,
                    .moment_order = 1});
  const std::int64_t steps = sized(2000, 300);
  const auto growth = [&] {
    Ensemble ensemble(spec);
    const double before = measured(ensemble, "m_s").value;
    ensemble.advance(steps);
    return measured(ensemble, "m_s").value - before;
  };
  const double here = growth();
  spec.backend = Backend::cpu;
  spec.precision = Precision::float64;
  EXPECT_NEAR(here, growth(), 0.01 * 1e-4 * double(steps));
}

MIXULA_ON_EACH_PLATFORM(Law);

}  // namespace
}  // namespace mixula::test
