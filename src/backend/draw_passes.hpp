// The map passes that turn standard normals into exact draws.
#pragma once

#include <cmath>

#include "backend/matrix.hpp"
#include "backend/quantile_curve.hpp"

namespace mixula::backend {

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

/// Widens each later coordinate by exp(x_0 / 2).
struct OpenFunnel {
  Matrix x;

  MIXULA_HD void operator()(Index row, Index column) const {
    if (column > 0) x.set(row, column, x(row, column) * std::exp(x(row, 0) / 2));
  }
};

/// x_1 += bend (x_0^2 - variance)
struct BendBanana {
  Matrix x;
  double bend;
  double variance;

  MIXULA_HD void operator()(Index row, Index /*column*/) const {
    x.set(row, 1, x(row, 1) + bend * (x(row, 0) * x(row, 0) - variance));
  }
};

struct ComponentLaw {
  double last_score;  ///< The normal score of the weights up to this component.
  double scale;
  QuantileCurve radius;
};

/// Turns each row's two normals into a component's number, and the factor that takes a row of that norm to its radius.
struct ChooseComponent {
  Matrix choices;
  const double* squared_norms;
  const ComponentLaw* components;
  int count;

  MIXULA_HD void operator()(Index row, Index /*column*/) const {
    int k = 0;
    while (k + 1 < count && choices(row, 0) > components[k].last_score) ++k;
    const double radius = components[k].scale * components[k].radius(choices(row, 1));
    choices.set(row, 0, k);
    choices.set(row, 1, squared_norms[row] > 0 ? radius / std::sqrt(squared_norms[row]) : 0);
  }
};

struct PlaceInComponent {
  Matrix x;
  Matrix choices;
  const double* centres;

  MIXULA_HD void operator()(Index row, Index column) const {
    x.set(row, column, centres[Index(choices(row, 0)) * x.columns + column] + choices(row, 1) * x(row, column));
  }
};

}  // namespace mixula::backend
