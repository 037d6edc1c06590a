// Work on each (row, column) of a grid by itself. Each pass is written once, and runs on every back end.
#pragma once

#include <cmath>
#include <variant>

#include "backend/matrix.hpp"
#include "backend/quantile_curve.hpp"

namespace mixula::backend {

/// x = offset[column] + scale x
struct ScaleAndShift {
  Matrix x;
  double scale;
  const double* offset;

  MIXULA_HD void operator()(Index row, Index column) const {
    x.set(row, column, offset[column] + scale * x(row, column));
  }
};

/// Turns standard normals into draws from a law.
struct ApplyQuantiles {
  Matrix x;
  QuantileCurve curve;

  MIXULA_HD void operator()(Index row, Index column) const { x.set(row, column, curve(x(row, column))); }
};

/// Moves each row along its own direction to its radius from the centre; without radii, to radius 1.
struct SetRadius {
  Matrix x;
  const double* squared_norms;
  const double* radii;
  double centre;

  MIXULA_HD void operator()(Index row, Index column) const {
    const double squared_norm = squared_norms[row];
    const double unit = squared_norm > 0 ? x(row, column) / std::sqrt(squared_norm) : double(column == 0);
    x.set(row, column, centre + (radii == nullptr ? unit : unit * radii[row]));
  }
};

struct CopyColumns {
  Matrix from;
  Index first_column;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const { to.set(row, column, from(row, first_column + column)); }
};

struct GatherColumns {
  Matrix from;
  const Index* chosen;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const { to.set(row, column, from(row, chosen[column])); }
};

/// to = (offset + from)^exponent
struct RaiseToPower {
  Matrix from;
  double offset;
  double exponent;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const {
    const double base = offset + from(row, column);
    to.set(row, column, exponent == 0.5 ? std::sqrt(base) : std::pow(base, exponent));
  }
};

/// Turns each chain's component along an axis into the cotangent of its angle to that axis.
struct Cotangent {
  double* along;
  const double* squared_norms;

  MIXULA_HD void operator()(Index row, Index /*column*/) const {
    const double across2 = squared_norms[row] - along[row] * along[row];
    along[row] /= std::sqrt(across2 > 1e-300 ? across2 : 1e-300);
  }
};

using MapPass =
    std::variant<ScaleAndShift, ApplyQuantiles, SetRadius, CopyColumns, GatherColumns, RaiseToPower, Cotangent>;

}  // namespace mixula::backend
