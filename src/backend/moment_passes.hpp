// The passes behind moments of shape, of gradients, of modes and over time.
#pragma once

#include <cmath>

#include "backend/view_passes.hpp"

namespace mixula::backend {

/// Sum j is that of p(x_j - origin)^2 over the points, for a quartic p.
struct QuarticSquares {
  static constexpr int width = 6;
  Matrix x;
  const double* quartics;  ///< A row of origins, and then one for each coefficient from the constant up.

  MIXULA_HD double operator()(Index coordinate, Index i) const {
    const auto p = [&](int row) { return quartics[row * x.columns + coordinate]; };
    const double t = x(i, coordinate) - p(0);
    const double value = p(1) + t * (p(2) + t * (p(3) + t * (p(4) + t * p(5))));
    return value * value;
  }
};

/// (x - centre) g, entry by entry; a null centre is the origin.
struct CentredProduct {
  Matrix x;
  const double* centre;
  Matrix g;

  MIXULA_HD double operator()(Index row, Index column) const {
    return (centre == nullptr ? x(row, column) : x(row, column) - centre[column]) * g(row, column);
  }
};

struct StoreCentredProduct {
  CentredProduct product;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const { to.set(row, column, product(row, column)); }
};

/// 2 (<f, grad U> - div f) - |f|^2 for the field f_j = offset_j + slope_j (x_j - centre_j).
struct AffineFieldGain {
  Matrix x;
  Matrix gradients;
  Matrix field;  ///< The centres, the offsets and the slopes.

  MIXULA_HD double operator()(Index row, Index j) const {
    const double f = field(1, j) + field(2, j) * (x(row, j) - field(0, j));
    return 2 * (f * gradients(row, j) - field(2, j)) - f * f;
  }
};

/// For the fields f_k = (x - centre) y^k, with y the standardised radius: <f_k, grad U> - div f_k, and then |f_k| with
/// its sign. The fields are in units of the mean radius.
struct RadialFields {
  static constexpr int count = 4;
  const double* radii;
  const double* virials;  ///< <x - centre, grad U>
  double dim;
  double mean;
  double sd;
  Matrix out;

  MIXULA_HD void operator()(Index row, Index /*column*/) const {
    const double y = (radii[row] - mean) / sd;
    double power = 1;
    double slope = 0;
    for (int k = 0; k < count; ++k) {
      out.set(row, k, (power * (virials[row] - dim) - radii[row] * slope / sd) / mean);
      out.set(row, count + k, power * radii[row] / mean);
      slope = (k + 1) * power;
      power *= y;
    }
  }
};

/// The probability that each point came from each component of a mixture.
struct Responsibilities {
  Matrix squared_distances;  ///< A row for each component.
  Matrix components;         ///< The log heights, the scales and the exponents.
  Matrix out;

  MIXULA_HD void operator()(Index row, Index /*column*/) const {
    // Below it, a share is lost in the rounding of the largest.
    constexpr double negligible = -40;
    double* shares = out.as<double>() + row * out.columns;
    double highest = -HUGE_VAL;
    for (Index k = 0; k < out.columns; ++k) {
      const double exponent = components(2, k);
      const double scale = components(1, k);
      shares[k] = components(0, k) - raised(squared_distances(k, row) / (scale * scale), exponent / 2) / exponent;
      highest = shares[k] > highest ? shares[k] : highest;
    }
    double total = 0;
    for (Index k = 0; k < out.columns; ++k) {
      shares[k] = shares[k] - highest < negligible ? 0 : std::exp(shares[k] - highest);
      total += shares[k];
    }
    for (Index k = 0; k < out.columns; ++k) shares[k] *= 1 / total;
  }
};

/// Welford's update of each chain's mean and sum of squared deviations, with draw number `count`.
struct AddDraw {
  Matrix x;
  double count;
  double* means;
  double* squares;

  MIXULA_HD void operator()(Index row, Index column) const {
    const Index i = row * x.columns + column;
    const double share = 1 / count;
    const double before = count == 1 ? x(row, column) : means[i];
    const double offset = x(row, column) - before;
    means[i] = before + offset * share;
    squares[i] = count == 1 ? 0 : squares[i] + offset * offset * (1 - share);
  }
};

/// Each chain's mean of (x - centre)^2 over its draws, with `inflation` on the part that its mean gives.
struct MeanSquares {
  Matrix means;
  Matrix squares;
  double count;
  const double* centre;
  double inflation;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const {
    const double offset = means(row, column) - centre[column];
    to.set(row, column, squares(row, column) * (1 / count) + inflation * offset * offset);
  }
};

/// Sum (group, coordinate) is the mean of that coordinate over `size` consecutive rows.
struct GroupMeans {
  Matrix x;
  Index size;

  MIXULA_HD double operator()(Index sum, Index member) const {
    return x(sum / x.columns * size + member, sum % x.columns) / double(size);
  }
};

}  // namespace mixula::backend
