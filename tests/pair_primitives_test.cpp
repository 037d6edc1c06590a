// The pairwise primitives against plain loops in double.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cpu/dispatch.hpp"
#include "support/clouds.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

using backend::Matrix;
using backend::Nearest;

std::vector<double> squared_distances(const Points& a, Index row, const Points& b) {
  std::vector<double> distances(b.rows());
  for (Index i = 0; i < b.rows(); ++i) {
    for (Index j = 0; j < a.dim; ++j) distances[i] += std::pow(a(row, j) - b(i, j), 2);
  }
  return distances;
}

Points reduced(Bench& bench, const Points& a, const Points& b, int width, const backend::PairPass& pass) {
  const Matrix out = bench.room(width, a.rows());
  bench.device().reduce_pairs(bench.put(a), bench.put(b), pass, out);
  return {a.rows(), download(bench.device(), out)};
}

const double* vector_on(Bench& bench, const std::vector<double>& values) {
  return bench.put_doubles({1, values}).as<double>();
}

Points products(Bench& bench, const Points& x, const backend::RowBatches& batches, double centre) {
  const Matrix out = bench.room(Index{batches.count} * (x.dim + 1), x.dim);
  bench.device().sum_products({bench.put(x), vector_on(bench, std::vector(x.dim, centre))}, batches, out.as<double>());
  return {x.dim, download(bench.device(), out)};
}

class PairPrimitives : public OnEachBench {
 protected:
  /// Calls `check` with the GPU, or with each instruction set that this processor has.
  template <class Check>
  void on_each_set(const Check& check) {
    if (GetParam().backend == Backend::cuda) return check(bench());
    bool usable = false;
    for (const std::string set : {"avx512", "avx2", "baseline"}) {
      usable = usable || cpu::choose_instruction_set().name == set;
      if (!usable) continue;
      SCOPED_TRACE(set);
      const Variable choice("MIXULA_SIMD", set);
      Bench with_set(GetParam());
      check(with_set);
    }
  }
};

// The sizes leave every tile partly filled, and need several runs, pieces and slabs.
TEST_P(PairPrimitives, SumsAndSoftMinimaEqualAPlainLoopFarFromTheOrigin) {
  for (const auto& [dim, others] : {std::pair{1, 1}, std::pair{2, 1101}, std::pair{35, 70}}) {
    const Points a = normal_points(67, dim, 1).moved(1, {1e4});
    const Points b = normal_points(others, dim, 2).moved(1, {1e4});
    std::vector<double> weights = normal_points(others, 1, 3).values;
    const std::vector<double> log2_weights = weights;
    for (double& weight : weights) weight = std::exp2(weight);
    // They rise by far more than an exponential's range.
    std::vector<double> potential(others);
    std::iota(potential.begin(), potential.end(), 0);
    on_each_set([&](Bench& bench) {
      const Points sums =
          reduced(bench, a, b, 3, backend::ProfileSums<backend::Distance>{{}, vector_on(bench, weights), {}});
      const Points minima = reduced(
          bench, a, b, 2, backend::SoftMinimum{vector_on(bench, log2_weights), vector_on(bench, potential), 1 / ln2});
      for (Index row = 0; row < a.rows(); ++row) {
        const std::vector<double> r2 = squared_distances(a, row, b);
        double lengths = 0;
        double squares = 0;
        double exponentials = 0;
        for (Index i = 0; i < b.rows(); ++i) {
          lengths += weights[i] * std::sqrt(r2[i]);
          squares += weights[i] * r2[i];
          exponentials += weights[i] * std::exp(potential[i] - potential.back() - r2[i]);
        }
        // A run of 256 terms rounds to about its root.
        EXPECT_NEAR(sums(0, row), lengths, 16 * epsilon() * lengths);
        EXPECT_NEAR(sums(1, row), squares, 16 * epsilon() * squares);
        const double reach = potential.back() + r2.back() + 1;
        EXPECT_NEAR(minima(0, row), -potential.back() - std::log(exponentials), 16 * epsilon() * reach);
      }
    });
  }
}

TEST_P(PairPrimitives, NearestKeepsTheDigitsOfCloseNeighboursAndMarksRepeats) {
  Points points = normal_points(sized(600, 270), 2, 4).moved(1, {100, 100});
  const Index last = points.rows() - 1;
  points.values[2 * last] = points(3, 0);
  points.values[2 * last + 1] = points(3, 1);
  points.values[2] = points(0, 0) + 0x1p-17;
  points.values[3] = points(0, 1);
  on_each_set([&](Bench& bench) {
    const Points found = reduced(bench, points, points, Nearest::width, Nearest{});
    EXPECT_EQ(found(0, 0), 0x1p-34);
    for (Index row = 0; row <= last; ++row) {
      std::vector<double> r2 = squared_distances(points, row, points);
      std::erase(r2, 0);
      std::ranges::sort(r2);
      for (int k = 0; k < Nearest::count; ++k) EXPECT_NEAR(found(k, row), r2[k], 2 * epsilon() * r2[k]);
      EXPECT_EQ(found(Nearest::count, row) > 0, row == last);
    }
  });
}

TEST_P(PairPrimitives, ProductsEqualAPlainLoopFarFromTheOrigin) {
  constexpr double centre = 1e4;
  const Index rows = sized(1201, 131);
  const Points wide = normal_points(rows, 70, 5).moved(1, std::vector(70, centre));
  const Points narrow = normal_points(rows, 3, 6).moved(1, std::vector(3, centre));
  const backend::RowBatches batches{3, {1, 10, 10, rows}};
  on_each_set([&](Bench& bench) {
    for (const Points* x : {&wide, &narrow}) {
      const Points found = products(bench, *x, batches, centre);
      for (Index entry = 0; entry < Index(found.values.size()); ++entry) {
        const Index batch = entry / x->dim / (x->dim + 1);
        const Index i = entry / x->dim % (x->dim + 1);
        double sum = 0;
        for (Index row = batches.edges[batch]; row < batches.edges[batch + 1]; ++row) {
          sum += (i < x->dim ? (*x)(row, i) - centre : 1) * ((*x)(row, entry % x->dim) - centre);
        }
        ASSERT_NEAR(found.values[entry], sum, 8 * epsilon() * double(rows)) << entry;
      }
    }
  });
}

MIXULA_ON_EACH_PLATFORM(PairPrimitives);

class ManyPairs : public OnEachBench {};

// With enough tiles to fill a card, a block of the GPU takes all other rows, in more than one run.
TEST_P(ManyPairs, SumsCarryOverFromRunToRun) {
  const Points a = normal_points(65536, 1, 8);
  const Points b = normal_points(2100, 1, 9);
  const double* ones = vector_on(bench(), std::vector(b.rows(), 1.0));
  const Points sums = reduced(bench(), a, b, 3, backend::ProfileSums<backend::Distance>{{}, ones, {}});
  for (Index row = 0; row < a.rows(); row += 257) {
    const std::vector<double> r2 = squared_distances(a, row, b);
    const auto squares = double(std::ranges::fold_left(r2, 0.0L, std::plus()));
    EXPECT_NEAR(sums(1, row), squares, 16 * epsilon() * squares);
  }
}

INSTANTIATE_TEST_SUITE_P(, ManyPairs,
                         testing::Values(Platform{Backend::cpu, Precision::float32},
                                         Platform{Backend::cuda, Precision::float32}),
                         testing::PrintToStringParamName());

TEST(PairThreads, ChangeNoBit) {
  const Points points = normal_points(3000, 70, 7);
  const auto results = [&](int threads) {
    Bench bench({Backend::cpu, Precision::float32}, threads);
    return std::pair{reduced(bench, points, points, 2, backend::SteinSums{{}, 35}).values,
                     products(bench, points, {1, {0, 3000}}, 0).values};
  };
  EXPECT_TRUE(results(1) == results(3));
}

}  // namespace
}  // namespace mixula::test
