// The passes behind moments of shape, of gradients, of modes and over time.
#pragma once

#include <cmath>

#include "backend/matrix.hpp"

namespace mixula::backend {

/// Sum j is that of p(x_j - origin)^2 over the points, for a quartic p.
struct QuarticSquares {
  static constexpr int width = 6;
  Matrix x;
  const double* quartics;  ///< For each coordinate the origin, and then the coefficients from the constant up.

  MIXULA_HD double operator()(Index coordinate, Index i) const {
    const double* p = quartics + coordinate * width;
    const double t = x(i, coordinate) - p[0];
    const double value = p[1] + t * (p[2] + t * (p[3] + t * (p[4] + t * p[5])));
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
    double highest = -HUGE_VAL;
    for (Index k = 0; k < out.columns; ++k) {
      const double exponent = components(2, k);
      const double radius = std::sqrt(squared_distances(k, row)) / components(1, k);
      out.set(row, k, components(0, k) - std::pow(radius, exponent) / exponent);
      highest = out(row, k) > highest ? out(row, k) : highest;
    }
    double total = 0;
    for (Index k = 0; k < out.columns; ++k) {
      out.set(row, k, std::exp(out(row, k) - highest));
      total += out(row, k);
    }
    for (Index k = 0; k < out.columns; ++k) out.set(row, k, out(row, k) / total);
  }
};

/// Welford's update of each chain's mean and sum of squared deviations, with draw number `count`.
struct AddDraw {
  Matrix x;
  double count;
  Matrix means;
  Matrix squares;

  MIXULA_HD void operator()(Index row, Index column) const {
    const double before = count == 1 ? x(row, column) : means(row, column);
    const double offset = x(row, column) - before;
    means.set(row, column, before + offset / count);
    squares.set(row, column, count == 1 ? 0 : squares(row, column) + offset * offset * (1 - 1 / count));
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
    to.set(row, column, squares(row, column) / count + inflation * offset * offset);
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
