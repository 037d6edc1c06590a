// The loops that stand in for plain ones, against those on random shapes.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "metrics/law_comparison.hpp"
#include "metrics/null_costs.hpp"
#include "metrics/square.hpp"
#include "model/special.hpp"
#include "support/clouds.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

class FastPaths : public testing::TestWithParam<Precision> {
 protected:
  /// Calls check(bench) so many times for each instruction set.
  template <class Check>
  void for_each_trial(int trials, const Check& check) {
    for (const auto& [set, target] :
         {std::pair{"avx512", std::int64_t{HWY_AVX3}}, {"avx2", HWY_AVX2}, {"baseline", -1}}) {
      // A sanitized build has only the baseline.
      if ((hwy::SupportedTargets() & target) == 0 || (cpu_is_slow && target != -1)) continue;
      const Variable chosen("MIXULA_SIMD", set);
      for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
        SCOPED_TRACE(testing::Message() << set << ", trial " << trial);
        Bench bench({Backend::cpu, GetParam()}, 1 + trial % 3);
        check(bench);
      }
    }
  }

  Index between(Index least, Index most) { return least + Index(random_() % Seed(most - least + 1)); }
  Points normals(Index rows, Index columns) { return normal_points(rows, columns, random_()); }

  static void expect_plain_sums(Bench& bench, Index rows, Index columns, const auto& pass) {
    const backend::Matrix out = bench.room(rows, 1);
    bench.device().sum_rows(rows, columns, pass, out);
    for (Index row = 0; row < rows; ++row) {
      double sum = 0;
      double size = 0;
      for (Index column = 0; column < columns; ++column) {
        sum += pass(row, column);
        size += std::abs(pass(row, column));
      }
      ASSERT_NEAR(out(row), sum, 0x1p-52 * double(columns + 2) * size) << "row " << row << " of " << columns;
    }
  }

  static Points sorted_rows(Points points) {
    for (auto row = points.values.begin(); row != points.values.end(); row += points.dim)
      std::sort(row, row + points.dim);
    return points;
  }

 private:
  std::mt19937_64 random_{5};
};

TEST_P(FastPaths, ShortRowsOfEveryLengthAreSorted) {
  Index length = 0;
  for_each_trial(260, [&](Bench& bench) {
    Points keys = normals(between(7, 40), length++ % 260 + 1).on_grid(1.0 / 64);
    keys.values[between(0, std::ssize(keys.values) - 1)] = length % 2 == 0 ? HUGE_VAL : -HUGE_VAL;
    const backend::Matrix placed = bench.put(keys);
    bench.device().sort_rows(placed, bench.put(keys).data);
    EXPECT_EQ(download(bench.device(), placed), sorted_rows(keys).values);
  });
}

TEST_P(FastPaths, ARoundingSortKeepsMultiplesOfItsGrain) {
  for_each_trial(20, [&](Bench& bench) {
    const double grain = std::ldexp(1, -int(between(2, 10)));
    const Points keys = normals(2, between(1, 5000)).on_grid(grain);
    const backend::Matrix placed = bench.put(keys);
    bench.device().sort_rows_rounding(placed, bench.put(keys).data, grain);
    EXPECT_EQ(download(bench.device(), placed), sorted_rows(keys).values);
  });
}

TEST_P(FastPaths, KeysAreCountedExactlyAtEdgesThatFloat32CannotHold) {
  for_each_trial(10, [&](Bench& bench) {
    const Points keys = normals(between(1, 3), between(1, 20000)).on_grid(0.25);
    const Index each = between(1, 11);
    Points edges = normals(keys.rows(), each).on_grid(0.25);
    for (double& edge : edges.values) edge += 1e-12 * double(between(-1, 1));
    expect_plain_sums(bench, keys.rows() * each, keys.dim,
                      backend::AtMost{bench.put(keys), bench.put_doubles(edges).as<double>(), each});
  });
}

TEST_P(FastPaths, SumsOverShortRowsAndBatchesAreThePlainOnes) {
  for_each_trial(12, [&](Bench& bench) {
    const backend::Matrix x = bench.put(normals(between(1, 3000), between(1, 9)));
    const auto* centre = bench.put_doubles(normals(1, x.columns)).as<double>();
    expect_plain_sums(bench, x.rows, x.columns, backend::SquaredDistance{x, nullptr});
    expect_plain_sums(bench, x.rows, x.columns, backend::ComponentAlong{x, centre, centre});

    const Index views = between(1, 5);
    const Index each = between(1, 32);
    const backend::Matrix batches = bench.put(normals(views * each, between(1, 300)));
    const auto keys = [&] { return bench.put(sorted_rows(normals(views, between(1, 500)))); };
    expect_plain_sums(bench, batches.rows, batches.columns,
                      backend::BatchInfluence{batches, each, keys(), keys(), double(between(2, 4)) / 2});
  });
}

TEST_P(FastPaths, PowerSumsAreThePlainOnes) {
  for_each_trial(12, [&](Bench& bench) {
    const Points x = normals(between(1, 2000), between(1, 14));
    const backend::Matrix out = bench.room(x.dim, backend::PowerSums::count);
    bench.device().sum_powers(bench.put(x), out.as<double>());
    for (Index j = 0; j < x.dim; ++j) {
      for (int k = 0; k < backend::PowerSums::count; ++k) {
        double sum = 0;
        double size = 0;
        for (Index i = 0; i < x.rows(); ++i) {
          sum += std::pow(x(i, j) - x(0, j), k + 1);
          size += std::pow(std::abs(x(i, j) - x(0, j)), k + 1);
        }
        ASSERT_NEAR(out(j, k), sum, 0x1p-52 * double(x.rows() + 4) * size);
      }
    }
  });
}

TEST_P(FastPaths, NeighboursAreMergedAsThePassDoes) {
  using backend::Halving;
  for_each_trial(3, [&](Bench& bench) {
    const Index size = between(32, 1500);
    Points distances = normals(Index{Halving::groups} * backend::Nearest::width, size + 8);
    for (double& distance : distances.values) distance = std::exp(distance);
    for (const bool across : {false, true}) {
      // Half 1 is empty, and everything has no other side.
      const backend::NeighbourLogs pass{bench.put_doubles(distances), {size}, across};
      const backend::Matrix out = bench.room(Halving::halves, 1);
      bench.device().sum_rows(Halving::halves, size, pass, out);
      for (Index half = across ? 1 : 0; half < Halving::halves; ++half) {
        double sum = 0;
        for (Index i = 0; i < size; ++i) sum += pass(half, i);
        ASSERT_NEAR(out(half), sum, 0x1p-52 * double(size) * std::abs(sum));
      }
    }
  });
}

TEST_P(FastPaths, MatrixProductsAreThePlainOnes) {
  for_each_trial(6, [&](Bench& /*bench*/) {
    const Index size = between(0, 1) == 0 ? between(1, 20) : between(120, 140);
    metrics::Square a(size);
    metrics::Square b(size);
    // Sums of such products are exact.
    a.entries = normals(size, size).on_grid(1.0 / 64).values;
    b.entries = normals(size, size).on_grid(1.0 / 64).values;
    metrics::Square product(size);
    metrics::Square of_rows(size);
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j) {
        for (Index k = 0; k < size; ++k) {
          product(i, j) += a(i, k) * b(k, j);
          of_rows(i, j) += a(i, k) * a(j, k);
        }
      }
    }
    EXPECT_EQ(metrics::product(a, b).entries, product.entries);
    EXPECT_EQ(metrics::products_of_rows(a.entries, size).entries, of_rows.entries);
  });
}

TEST_P(FastPaths, AFewChainsHaveTheNoiseOfTheSameOnesAmongMany) {
  for_each_trial(40, [&](Bench& bench) {
    // The many take tiles, and the one takes a row with any length of rest.
    const Index dim = between(8, 300);
    const backend::Matrix all = bench.put({dim, std::vector<double>(512 * dim)});
    const backend::Matrix one = bench.put({dim, std::vector<double>(dim)});
    const Index chain = between(0, all.rows - 1);
    bench.device().fill_normal(all, 3, Purpose::start, 0);
    bench.device().fill_normal(one, 3, Purpose::start, chain);
    EXPECT_EQ(download(bench.device(), one), download(bench.device(), all.row_range(chain, 1)));
  });
}

TEST_P(FastPaths, AFewChainsOfACoupledPotentialMoveAsTheyDoAmongMany) {
  for_each_trial(4, [&](Bench& /*bench*/) {
    const Index dim = between(2, 40);
    std::vector<std::vector<double>> covariance(dim, std::vector<double>(dim, 0.3));
    for (Index j = 0; j < dim; ++j) covariance[j][j] = 1;
    Spec spec{.potential = {"gaussian", {{"covariance", Parameter::matrix(covariance)}}},
              .scheme = {between(0, 1) == 0 ? "ula" : "mala"},
              .dim = dim,
              .steps = 5,
              .step_size = 0.01,
              .backend = Backend::cpu,
              .precision = GetParam()};
    const Index few = between(1, 70);
    const auto states_among = [&](Index chains) {
      spec.chains = chains;
      Ensemble ensemble(spec);
      ensemble.advance(spec.steps);
      return ensemble.states(0, few);
    };
    EXPECT_EQ(states_among(few), states_among(128));
  });
}

INSTANTIATE_TEST_SUITE_P(, FastPaths, testing::Values(Precision::float32, Precision::float64),
                         [](const auto& instance) { return std::string(name_of(instance.param)); });

model::TabulatedLaw tabulated_normal() {
  // x = sinh(position)
  const auto log_density = [](double at) { return std::log(std::cosh(at)) - std::pow(std::sinh(at), 2) / 2; };
  return model::TabulatedLaw::tabulate({}, log_density, {0.0}).value();
}

TEST(NullCosts, HaveTheLawOfWholeSortedSamples) {
  constexpr int samples = 2000;
  const model::TabulatedLaw law = tabulated_normal();
  for (const Index n : {1, 5, 256, 1000}) {
    std::vector<double> quantiles(n);
    // A value's cost is its squared distance from the mean of its cell, and the cell's variance.
    const auto density_at = [&](Index i) {
      if (i == 0 || i == n) return 0.0;
      return std::exp(-std::pow(model::normal_score(double(i) / double(n), double(n - i) / double(n)), 2) / 2) /
             std::sqrt(2 * pi);
    };
    double within_cells = 1;
    for (Index i = 0; i < n; ++i) {
      quantiles[i] = double(n) * (density_at(i) - density_at(i + 1));
      within_cells -= quantiles[i] * quantiles[i] / double(n);
    }
    const std::vector<double> null = metrics::simulate_null_costs(law, n, 2);
    std::vector<double> costs(samples, within_cells);
    for (int sample = 0; sample < samples; ++sample) {
      std::vector<double> x = normal_points(n, 1, sample).values;
      std::ranges::sort(x);
      for (Index i = 0; i < n; ++i) costs[sample] += std::pow(x[i] - quantiles[i], 2) / double(n);
    }
    for (const double share : {0.25, 0.5, 0.95}) {
      const double level = null[std::size_t(share * double(null.size()))];
      const auto under = double(std::ranges::count_if(costs, [&](double cost) { return cost < level; }));
      const double error = std::sqrt(share * (1 - share) * (1.0 / samples + 1 / double(null.size())));
      EXPECT_NEAR(under / samples, share, 4 * error) << n << " values";
    }
  }
}

TEST(QuantileKl, DoesNotDependOnEarlierSamples) {
  constexpr Index n = 2000;
  metrics::LawComparison used(tabulated_normal(), n);
  for (int trial = 0; trial < 12; ++trial) {
    // Ties move the knots, and a far sample takes the other kind of fit.
    std::vector<double> x =
        normal_points(n, 1, trial).moved(trial % 3 == 0 ? 5 : 1.1).on_grid(std::ldexp(1, -4 - trial)).values;
    std::ranges::sort(x);
    std::vector<double> values;
    for (const Index rank : used.grid().ranks) values.push_back(x[rank]);
    const double risk = trial % 2 == 0 ? 0.05 : 0.01;
    const metrics::Reading fresh = metrics::LawComparison(used.law(), n).kl(values, risk);
    const metrics::Reading again = used.kl(values, risk);
    EXPECT_EQ(again.value, fresh.value);
    EXPECT_EQ(again.standard_error, fresh.standard_error);
    EXPECT_EQ(again.floor, fresh.floor);
  }
}

}  // namespace
}  // namespace mixula::test
