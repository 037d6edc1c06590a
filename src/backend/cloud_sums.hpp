// The sum passes that describe a cloud, or reduce what a pair pass left for each row. Here a column of the grid is a
// point, and a row says which sum is meant.
#pragma once

#include <cmath>

#include "backend/cloud_passes.hpp"
#include "backend/pair_passes.hpp"

namespace mixula::backend {

/// Counts the entries that are negative, infinite or NaN.
struct UnfitEntries {
  Matrix x;

  MIXULA_HD double operator()(Index /*sum*/, Index i) const { return x(0, i) >= 0 && x(0, i) < HUGE_VAL ? 0 : 1; }
};

/// Sums 2 j and 2 j + 1 are the weighted offset of coordinate j from the first row of `from`, and its square.
struct ChosenOffsets {
  Matrix from;
  const double* chosen;
  const double* weights;

  MIXULA_HD double operator()(Index sum, Index i) const {
    const double offset = from(Index(chosen[i]), sum / 2) - from(0, sum / 2);
    return weights[i] * (sum % 2 == 0 ? offset : offset * offset);
  }
};

/// The sums of w v^k, then of w^2 v^k, for k = 0, 1, 2.
struct BlendPowers {
  static constexpr int count = 6;
  const double* weights;
  Blend blend;

  MIXULA_HD double operator()(Index sum, Index i) const {
    const double value = sum % 3 == 0 ? 1 : blend(i);
    return (sum < 3 ? weights[i] : weights[i] * weights[i]) * (sum % 3 == 2 ? value * value : value);
  }
};

/// Sum 0 is the mass that a Sinkhorn step from `before` to `after` finds misplaced. Sum 1 is the slope of the dual
/// objective along the move from `earlier` to `after`.
struct SinkhornProgress {
  static constexpr int count = 2;
  const double* weights;
  const double* earlier;
  const double* before;
  const double* after;
  double epsilon;

  MIXULA_HD double operator()(Index sum, Index i) const {
    if (weights[i] == 0) return 0;
    const double shortfall = weights[i] * (1 - std::exp((before[i] - after[i]) / epsilon));
    return sum == 0 ? std::fabs(shortfall) : shortfall * (after[i] - earlier[i]);
  }
};

/// Rows in 16 consecutive groups, and the 15 orthogonal ways to halve those. Halves 2 s and 2 s + 1 are the sides of
/// way s; half 0 is everything.
struct Halving {
  static constexpr int groups = 16;
  static constexpr int halves = 2 * groups;
  Index rows;

  [[nodiscard]] MIXULA_HD Index first_of(int group) const { return group * rows / groups; }
  [[nodiscard]] MIXULA_HD int group_of(Index row) const { return int(((row + 1) * groups - 1) / rows); }

  static MIXULA_HD bool holds(int half, int group) {
    constexpr int parities = 0x6996;
    return (parities >> (half / 2 & group) & 1) == half % 2;
  }
};

/// Over the rows of each half, the log squared distance to the last of their Nearest in that half, or in the other.
struct NeighbourLogs {
  Matrix nearest;  ///< What Nearest found in each group, one group under another.
  Halving halving;
  bool across;

  MIXULA_HD double operator()(Index half, Index i) const {
    if (!Halving::holds(int(half), halving.group_of(i))) return 0;
    double held[Nearest::width];
    for (int slot = 0; slot < Nearest::width; ++slot) held[slot] = Nearest::empty(slot);
    for (int group = 0; group < Halving::groups; ++group) {
      if (Halving::holds(int(half), group) == across) continue;
      for (int slot = 0; slot < Nearest::count; ++slot) {
        Nearest::insert(held, nearest.as<double>()[(group * Nearest::width + slot) * nearest.columns + i]);
      }
    }
    return std::log(held[Nearest::count - 1]);
  }
};

}  // namespace mixula::backend
