// Exact draws of every built-in target, however they are handed over, pass the floor of each default metric at most
// once in twenty. The estimators' arithmetic is shared by the back ends, so the CPU runs it.
#include "support/floors.hpp"

#include <random>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace mixula::test {
namespace {

constexpr std::int64_t perfect_rows = 512;

Spec exact_start(const Component& potential, std::int64_t dim, std::uint64_t seed) {
  return {.potential = potential,
          .init = {"target"},
          .dim = dim,
          .chains = perfect_rows,
          .step_size = 0.01,
          .seed = seed,
          .backend = Backend::cpu,
          .precision = Precision::float32,
          .threads = 1};
}

/// Four chains of mala, one after another. They start from exact draws, so every draw is exact.
std::vector<double> mala_draws(Spec spec) {
  constexpr std::int64_t chains = 4;
  spec.chains = chains;
  spec.scheme = {"mala"};
  spec.step_size = 0.2 / std::sqrt(double(spec.dim));
  Ensemble ensemble(spec);
  std::vector<double> draws(perfect_rows * spec.dim);
  for (std::int64_t draw = 0; draw < perfect_rows / chains; ++draw) {
    ensemble.advance(8);
    const std::vector<double> states = ensemble.states();
    for (std::int64_t chain = 0; chain < chains; ++chain) {
      std::copy_n(&states[chain * spec.dim], spec.dim, &draws[(chain * perfect_rows / chains + draw) * spec.dim]);
    }
  }
  return draws;
}

/// One chain that proposes exact draws and moves to every third.
std::vector<double> sticky_draws(std::vector<double> rows, const Spec& spec) {
  std::mt19937_64 random(spec.seed);
  for (std::int64_t row = 1; row < perfect_rows; ++row) {
    if (draw_uniform(random) > 1.0 / 3) std::copy_n(&rows[(row - 1) * spec.dim], spec.dim, &rows[row * spec.dim]);
  }
  return rows;
}

class PerfectDraws : public testing::Test {
 protected:
  /// `measure` gets a spec whose start is exact draws.
  template <class Measure>
  void expect_true_floors(const Measure& measure) {
    const std::vector<Component> potentials{
        {"gaussian"},     {"power-mix"}, {"linear-tails"}, {"double-well"}, {"ripple"},
        {"gen-gaussian"}, {"student-t"}, {"funnel"},       {"banana"},      {"mixture", {{"centres", {-1.5, 1}}}}};
    FloorPasses passes;
    std::uint64_t seed = 0;
    for (const auto& [dim, seeds] : {std::pair{1, 25}, std::pair{10, 25}, std::pair{500, 4}}) {
      for (const Component& potential : potentials) {
        const bool needs_two = potential.name == "funnel" || potential.name == "banana";
        for (int round = 0; round < seeds; ++round) {
          for (const Estimate& estimate : measure(exact_start(potential, std::max(dim, needs_two ? 2 : 1), seed++))) {
            if (estimate.metric == "r2") continue;
            EXPECT_TRUE(estimate.value) << potential.name << " " << dim << ": " << estimate.method;
            passes.add(estimate.metric, estimate);
            if (dim < 500) passes.add("dim " + std::to_string(dim), estimate);
          }
        }
      }
    }
    passes.expect_one_in_twenty_at_most();
  }

  std::vector<Estimate> as_start(Spec spec, const std::vector<double>& rows) {
    spec.init = {"file", {{"path", scratch.write_sample(rows, spec.dim).string()}}};
    return Ensemble(spec).measure(spec.metrics);
  }

  /// The two kinds of chain take turns.
  static std::vector<double> correlated(const Spec& spec) {
    return spec.seed % 2 == 0 ? mala_draws(spec) : sticky_draws(Ensemble(spec).states(), spec);
  }

  Scratch scratch;
  Scratch other;
};

TEST_F(PerfectDraws, AsAFile) {
  expect_true_floors([&](const Spec& spec) { return as_start(spec, Ensemble(spec).states()); });
}

TEST_F(PerfectDraws, Restored) {
  expect_true_floors([&](Spec spec) {
    const std::vector<double> rows = Ensemble(spec).states();
    spec.init = {"gaussian", {{"mean", 1}}};
    Ensemble ensemble(spec);
    ensemble.restore(rows);
    return ensemble.measure(spec.metrics);
  });
}

// From copies of one draw to chains that have nearly forgotten it.
TEST_F(PerfectDraws, InSuperchains) {
  expect_true_floors([&](Spec spec) {
    spec.superchain_size = 8;
    spec.scheme = {"mala"};
    spec.step_size = 0.2 / std::sqrt(double(spec.dim));
    Ensemble ensemble(spec);
    ensemble.advance(std::int64_t(spec.seed % 4 * (spec.seed % 4)) * 2);
    return ensemble.measure(spec.metrics);
  });
}

TEST_F(PerfectDraws, AsCorrelatedChains) {
  expect_true_floors([&](const Spec& spec) { return as_start(spec, correlated(spec)); });
}

TEST_F(PerfectDraws, AsCorrelatedChainsOnEitherSideOfAComparison) {
  expect_true_floors([&](Spec spec) {
    const SampleFile chains{scratch.write_sample(correlated(spec), spec.dim)};
    const bool is_reference = spec.seed % 4 < 2;
    spec.seed += 1'000'000;
    const SampleFile exact{other.write_sample(Ensemble(spec).states(), spec.dim)};
    return compare(is_reference ? exact : chains, is_reference ? chains : exact,
                   {.backend = Backend::cpu, .precision = Precision::float32, .threads = 1, .directions = 32})
        .estimates;
  });
}

}  // namespace
}  // namespace mixula::test
