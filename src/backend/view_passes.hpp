// The passes that compare samples through one-dimensional views. Keys have a row for each view.
#pragma once

#include <cmath>

#include "backend/matrix.hpp"

namespace mixula::backend {

/// For a base that is not negative. The usual exponents take a tenth of the time of pow.
MIXULA_HD double raised(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 1) return base;
  if (exponent == 3) return base * base * base;
  if (exponent == 0.5) return std::sqrt(base);
  return exponent == 1.5 ? base * std::sqrt(base) : std::pow(base, exponent);
}

MIXULA_HD double transport_cost(double gap, double order) { return raised(std::fabs(gap), order); }

struct TransposeColumns {
  Matrix from;
  Index first_column;
  Matrix to;

  MIXULA_HD void operator()(Index view, Index i) const { to.set(view, i, from(i, first_column + view)); }
};

/// Gives each half one row from each of equal stretches. The places follow the golden ratio, so that both halves meet
/// every part of a file that is sorted or interleaved.
struct SplitRows {
  Matrix from;
  Matrix first;
  Matrix second;

  MIXULA_HD void operator()(Index i, Index column) const {
    const Index start = i * from.rows / first.rows;
    const Index length = (i + 1) * from.rows / first.rows - start;
    const auto place = Index(double(Word(i) * 0x9E3779B9U) * 0x1p-32 * double(length));
    first.set(i, column, from(start + place, column));
    second.set(i, column, from(start + (place + 1) % length, column));
  }
};

/// Sum `row` counts the keys of its view that are at most edges[row].
struct AtMost {
  Matrix keys;
  const double* edges;
  Index edges_per_view;

  MIXULA_HD double operator()(Index row, Index i) const { return keys(row / edges_per_view, i) <= edges[row] ? 1 : 0; }
};

/// rank n + i for key i of n. Sorting these carries each point's number along with its key.
struct RankAndNumber {
  Matrix keys;
  Matrix sorted;
  Matrix out;

  MIXULA_HD void operator()(Index view, Index i) const {
    const double key = keys(view, i);
    Index rank = 0;
    for (Index length = keys.columns; length > 1; length -= length / 2) {
      rank += sorted(view, rank + length / 2) <= key ? length / 2 : 0;
    }
    out.set(view, i, double(rank * keys.columns + i));
  }
};

struct WeightedKeys {
  Matrix sorted;
  Matrix order;          ///< Sorted, from RankAndNumber.
  const double* shares;  ///< Of the points, adding up to 1; null for equal ones.

  [[nodiscard]] MIXULA_HD double share_at(Index view, Index rank) const {
    return shares == nullptr ? 1 / double(sorted.columns) : shares[Index(order(view, rank)) % sorted.columns];
  }
};

/// W^order for each view, by walking both quantile functions.
struct WeightedTransport {
  WeightedKeys a;
  WeightedKeys b;
  double order;
  double* costs;

  MIXULA_HD void operator()(Index view, Index /*column*/) const {
    double cost = 0;
    double left_of_a = 0;
    double left_of_b = 0;
    for (Index i = -1, j = -1;;) {
      if (left_of_a <= 0 && ++i == a.sorted.columns) break;
      if (left_of_b <= 0 && ++j == b.sorted.columns) break;
      if (left_of_a <= 0) left_of_a = a.share_at(view, i);
      if (left_of_b <= 0) left_of_b = b.share_at(view, j);
      const double moved = left_of_a < left_of_b ? left_of_a : left_of_b;
      cost += moved * transport_cost(a.sorted(view, i) - b.sorted(view, j), order);
      left_of_a -= moved;
      left_of_b -= moved;
    }
    costs[view] = cost;
  }
};

}  // namespace mixula::backend
