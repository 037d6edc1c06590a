// Terms that a back end adds up in double. Each pass is written once, and runs on every back end.
#pragma once

#include <cmath>
#include <variant>

#include "backend/cloud_sums.hpp"
#include "backend/matrix.hpp"
#include "backend/moment_passes.hpp"
#include "backend/view_passes.hpp"

namespace mixula::backend {

struct Entries {
  Matrix x;

  MIXULA_HD double operator()(Index row, Index column) const { return x(row, column); }
};

/// |x - centre|^2 of each row; a null centre is the origin.
struct SquaredDistance {
  Matrix x;
  const double* centre;

  MIXULA_HD double operator()(Index row, Index column) const {
    const double offset = centre == nullptr ? x(row, column) : x(row, column) - centre[column];
    return offset * offset;
  }
};

/// <x - centre, axis> of each row.
struct ComponentAlong {
  Matrix x;
  const double* centre;
  const double* axis;

  MIXULA_HD double operator()(Index row, Index column) const {
    return (x(row, column) - centre[column]) * axis[column];
  }
};

/// The derivative of transport_cost in the gap.
MIXULA_HD double transport_slope(double gap, double order) {
  if (order == 2) return 2 * gap;
  return gap == 0 ? 0 : order * transport_cost(gap, order) / gap;
}

/// The value of a sorted row at probability u.
MIXULA_HD double quantile_of(const Matrix& sorted, Index row, double u) {
  const auto rank = Index(u * double(sorted.columns));
  return sorted(row, rank < 0 ? 0 : (rank < sorted.columns ? rank : sorted.columns - 1));
}

/// n W^order between sorted rows of one length n: the usual case, without the branches of SortedTransport.
struct PairedTransport {
  Matrix a;
  Matrix b;
  double order;

  MIXULA_HD double operator()(Index row, Index i) const { return transport_cost(a(row, i) - b(row, i), order); }
};

/// n W^order between sorted rows of lengths n >= m, as a sum over the longer. Each of its points meets at most two of
/// the shorter's.
struct SortedTransport {
  Matrix longer;
  Matrix shorter;
  double order;

  MIXULA_HD double operator()(Index row, Index i) const {
    const Index n = longer.columns;
    const Index m = shorter.columns;
    const double x = longer(row, i);
    const Index j = i * m / n;
    const Index overhang = (i + 1) * m - (j + 1) * n;
    const double first = transport_cost(x - shorter(row, j), order);
    if (overhang <= 0) return first;
    return first + (transport_cost(x - shorter(row, j + 1), order) - first) * double(overhang) / double(m);
  }
};

/// The part of W^order between `own` and `other` that is linear in one sorted batch of `own`.
struct BatchInfluence {
  Matrix batches;  ///< batches_per_row rows for each row of `own`
  Index batches_per_row;
  Matrix own;
  Matrix other;
  double order;

  MIXULA_HD double operator()(Index batch, Index i) const {
    const Index row = batch / batches_per_row;
    const double u = (double(i) + 0.5) / double(batches.columns);
    return transport_slope(quantile_of(own, row, u) - quantile_of(other, row, u), order) * batches(batch, i);
  }
};

/// The transport cost between each sorted batch and the one `lag` further on among those of its row.
struct BatchTransport {
  Matrix batches;
  Index batches_per_row;
  Index lag;
  double order;

  MIXULA_HD double operator()(Index batch, Index i) const {
    const Index within = batch % batches_per_row;
    return transport_cost(batches(batch, i) - batches(batch - within + (within + lag) % batches_per_row, i), order);
  }
};

/// The cost of coupling each value with a quantile of another sample of its law, placed one standard deviation to
/// either side. The smaller of the two samples has `cells` values, and an order statistic's log odds are nearly normal.
struct QuantileNoise {
  Matrix sorted;
  double cells;
  double variance;  ///< 1/n + 1/m
  double order;

  MIXULA_HD double operator()(Index row, Index i) const {
    const double u = (std::floor((double(i) + 0.5) / double(sorted.columns) * cells) + 0.5) / cells;
    const double sd = std::sqrt(variance / (u * (1 - u)));
    const double growth = 1 + sd * (1 + sd / 2);
    const double x = sorted(row, i);
    return (transport_cost(between_ranks(row, u * growth / (u * growth + 1 - u)) - x, order) +
            transport_cost(between_ranks(row, u / (u + (1 - u) * growth)) - x, order)) /
           2;
  }

  [[nodiscard]] MIXULA_HD double between_ranks(Index row, double u) const {
    const double rank = u * double(sorted.columns) - 0.5;
    const Index below = Index(rank) < sorted.columns - 1 ? Index(rank) : sorted.columns - 2;
    return sorted(row, below) + (rank - double(below)) * (sorted(row, below + 1) - sorted(row, below));
  }
};

using RowSumPass =
    std::variant<Entries, SquaredDistance, ComponentAlong, PairedTransport, SortedTransport, BatchInfluence,
                 BatchTransport, QuantileNoise, UnfitEntries, ChosenOffsets, BlendPowers, SinkhornProgress,
                 NeighbourLogs, AtMost, QuarticSquares, CentredProduct, AffineFieldGain, GroupMeans>;

/// The first four powers of a column's offsets from its first entry. The shift keeps a variance from cancelling.
struct PowerSums {
  static constexpr int count = 4;

  MIXULA_HD static void add(double offset, double& first, double& second, double& third, double& fourth) {
    const double square = offset * offset;
    first += offset;
    second += square;
    third += square * offset;
    fourth += square * square;
  }
};

}  // namespace mixula::backend
