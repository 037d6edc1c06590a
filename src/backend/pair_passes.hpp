// What each row of one matrix gathers from all rows of another. Each pass is written once, for float, double and SIMD
// packs, so no standard header belongs here.
//
// A back end sums a pass's Geometry over the coordinates of a pair, and adds the pair to the `width` numbers that the
// row holds. After at most `run` pairs it merges those into doubles, and starts again from empty().
#pragma once

#include <mixula/maths/functions.hpp>
#include <mixula/maths/type_list.hpp>

namespace mixula::backend {

/// A pack's mask has an overload of its own.
MIXULA_HD bool any_lane(bool mask) { return mask; }

/// |x - y|^2 from differences: |x|^2 + |y|^2 - 2 <x, y> would lose the distance between near neighbours.
struct Separation {
  static constexpr int columns_per_coordinate = 1;
  static constexpr int sums = 1;

  template <class Real>
  static MIXULA_HD void add(Real (&sum)[1], const Real (&x)[1], const Real (&y)[1]) {
    const Real gap = x[0] - y[0];
    sum[0] = mixula::fma(gap, gap, sum[0]);
  }
};

/// |x - y|^2, <x - y, g - h> and <g, h>, for rows in which each coordinate is followed by its gradient.
struct SeparationAndGradients {
  static constexpr int columns_per_coordinate = 2;
  static constexpr int sums = 3;

  template <class Real>
  static MIXULA_HD void add(Real (&sum)[3], const Real (&x)[2], const Real (&y)[2]) {
    const Real gap = x[0] - y[0];
    sum[0] = mixula::fma(gap, gap, sum[0]);
    sum[1] = mixula::fma(gap, x[1] - y[1], sum[1]);
    sum[2] = mixula::fma(x[1], y[1], sum[2]);
  }
};

template <class Real>
struct Pair {
  const Real* sums;
  Real mark;  ///< The pass's mark() of the other row.
  Real lag;   ///< This row's number less the other's. Only its sign is exact.
};

template <int Width>
struct Summing {
  static constexpr int width = Width;
  static constexpr Index run = 256;

  static MIXULA_HD double empty(int /*slot*/) { return 0; }
  static MIXULA_HD void merge(double (&total)[Width], const double (&part)[Width]) {
    for (int slot = 0; slot < Width; ++slot) total[slot] += part[slot];
  }
  static MIXULA_HD void finish(double (& /*total*/)[Width]) {}
};

/// A function of the squared distance, and its derivative in the logarithm of its rate.
template <class Real>
struct ProfilePoint {
  Real value;
  Real slope;
};

struct Distance {
  template <class Real>
  MIXULA_HD ProfilePoint<Real> operator()(const Real& r2) const {
    return {mixula::sqrt(r2), Real(0)};
  }
};

/// One less a Gaussian kernel, which like a distance is exactly zero between equal rows.
struct GaussianDissimilarity {
  double rate;  ///< The kernel is 2^(-rate r^2).

  template <class Real>
  MIXULA_HD ProfilePoint<Real> operator()(const Real& r2) const {
    // The kernel is far under the rounding of 1 by then, and the slope stays clear of 0 times infinity.
    const Real exponent = mixula::min(Real(rate) * r2, Real(100));
    const Real kernel = mixula::exp2_flushing(-exponent);
    return {Real(1) - kernel, Real(ln2) * exponent * kernel};
  }
};

/// The weighted sums of a profile's value, of its square, and of its slope.
template <class Profile>
struct ProfileSums : Summing<3> {
  using Geometry = Separation;
  const double* weights;
  Profile profile;

  [[nodiscard]] MIXULA_HD double mark(Index row) const { return weights[row]; }

  template <class Real>
  MIXULA_HD void add(Real (&held)[3], const Pair<Real>& pair) const {
    const ProfilePoint<Real> point = profile(pair.sums[0]);
    const Real weighted = pair.mark * point.value;
    held[0] = held[0] + weighted;
    held[1] = mixula::fma(weighted, point.value, held[1]);
    held[2] = mixula::fma(pair.mark, point.slope, held[2]);
  }
};

/// The sums over other rows of the Stein kernel of (1 + r^2)^(-1/2), and of its square. The gradients are of U.
struct SteinSums : Summing<2> {
  using Geometry = SeparationAndGradients;
  double dim;

  static MIXULA_HD double mark(Index /*row*/) { return 0; }

  template <class Real>
  MIXULA_HD void add(Real (&held)[2], const Pair<Real>& pair) const {
    const Real kernel = mixula::reciprocal(mixula::sqrt(Real(1) + pair.sums[0]));
    const Real squared = kernel * kernel;
    const Real curvature = Real(dim) - pair.sums[1] - Real(3) * pair.sums[0] * squared;
    const Real value = select(pair.lag == Real(0), Real(0), kernel * mixula::fma(squared, curvature, pair.sums[2]));
    held[0] = held[0] + value;
    held[1] = mixula::fma(value, value, held[1]);
  }
};

/// The weight of the rows within each of several squared distances, equal rows aside.
struct WeightWithin : Summing<8> {
  using Geometry = Separation;
  const double* weights;
  double limits[width];

  [[nodiscard]] MIXULA_HD double mark(Index row) const { return weights[row]; }

  template <class Real>
  MIXULA_HD void add(Real (&held)[width], const Pair<Real>& pair) const {
    const Real weight = select(pair.sums[0] > Real(0), pair.mark, Real(0));
    for (int slot = 0; slot < width; ++slot) {
      held[slot] = held[slot] + select(pair.sums[0] <= Real(limits[slot]), weight, Real(0));
    }
  }
};

/// Slot 0 ends as -epsilon log sum w exp((potential - r^2) / epsilon). Until then it is a shift of the exponents, in
/// base 2, and slot 1 is the sum under that shift.
struct SoftMinimum {
  using Geometry = Separation;
  static constexpr int width = 2;
  static constexpr Index run = 1024;
  const double* log2_weights;
  const double* potential;
  double rate;  ///< 1 / (epsilon ln 2)

  static MIXULA_HD double empty(int slot) { return slot == 0 ? -1e37 : 0; }
  [[nodiscard]] MIXULA_HD double mark(Index row) const { return log2_weights[row] + rate * potential[row]; }

  template <class Real>
  MIXULA_HD void add(Real (&held)[2], const Pair<Real>& pair) const {
    // The shift may trail the largest exponent by this much, so that it seldom has to move.
    constexpr int slack = 24;
    const Real exponent = mixula::fma(pair.sums[0], Real(-rate), pair.mark);
    if (any_lane(exponent - held[0] > Real(slack))) {
      const Real shift = mixula::max(held[0], exponent);
      held[1] = held[1] * mixula::exp2_flushing(held[0] - shift);
      held[0] = shift;
    }
    held[1] = held[1] + mixula::exp2_flushing(exponent - held[0]);
  }

  static MIXULA_HD void merge(double (&total)[2], const double (&part)[2]) {
    const double ratio = total[1] > 0 ? mixula::exp2(-mixula::abs(total[0] - part[0])) : 1;
    total[1] = part[0] > total[0] ? part[1] + ratio * total[1] : total[1] + ratio * part[1];
    total[0] = mixula::max(total[0], part[0]);
  }

  MIXULA_HD void finish(double (&total)[2]) const { total[0] = -(total[0] + mixula::log2(total[1])) / rate; }
};

/// The `count` smallest positive squared distances, in order. The last slot is positive where an earlier row is equal.
struct Nearest {
  using Geometry = Separation;
  static constexpr int count = 4;
  static constexpr int width = count + 1;
  /// Nothing is rounded, so one run will do.
  static constexpr Index run = Index{1} << 40;
  static constexpr double unreached = __builtin_huge_val();

  static MIXULA_HD double empty(int slot) { return slot < count ? unreached : 0; }
  static MIXULA_HD double mark(Index /*row*/) { return 0; }

  template <class Real>
  static MIXULA_HD void insert(Real (&held)[width], Real r2) {
    for (int slot = 0; slot < count; ++slot) {
      const auto nearer = r2 < held[slot];
      const Real displaced = select(nearer, held[slot], r2);
      held[slot] = select(nearer, r2, held[slot]);
      r2 = displaced;
    }
  }

  template <class Real>
  static MIXULA_HD void add(Real (&held)[width], const Pair<Real>& pair) {
    if (!any_lane(pair.sums[0] < held[count - 1])) return;
    const auto equal = pair.sums[0] == Real(0);
    held[count] = select(equal, mixula::max(held[count], pair.lag), held[count]);
    insert(held, select(equal, Real(unreached), pair.sums[0]));
  }

  static MIXULA_HD void merge(double (&total)[width], const double (&part)[width]) {
    for (int slot = 0; slot < count; ++slot) insert(total, part[slot]);
    total[count] = mixula::max(total[count], part[count]);
  }

  static MIXULA_HD void finish(double (& /*total*/)[width]) {}
};

template <template <class...> class List>
using PairPassesIn =
    List<ProfileSums<Distance>, ProfileSums<GaussianDissimilarity>, SteinSums, WeightWithin, SoftMinimum, Nearest>;

}  // namespace mixula::backend
