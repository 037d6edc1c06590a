// Work on each (row, column) of a grid by itself. Each pass is written once, and runs on every back end.
#pragma once

#include <cmath>
#include <variant>

#include "backend/draw_passes.hpp"
#include "backend/moment_passes.hpp"
#include "backend/view_passes.hpp"

namespace mixula::backend {

/// to = after + factor (from - before), with one of each for every column.
struct ScaleAndShift {
  Matrix from;
  const double* before;
  const double* factors;
  const double* after;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const {
    to.set(row, column, after[column] + factors[column] * (from(row, column) - before[column]));
  }
};

struct TransposeAndShift {
  Matrix from;
  const double* offsets;
  Matrix to;

  MIXULA_HD void operator()(Index row, Index column) const { to.set(row, column, offsets[column] + from(column, row)); }
};

/// Each row becomes its source, which must be its own source too.
struct ReplaceRows {
  Matrix x;
  const Index* sources;

  MIXULA_HD void operator()(Index row, Index column) const {
    if (sources[row] != row) x.set(row, column, x(sources[row], column));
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
    to.set(row, column, raised(offset + from(row, column), exponent));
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

using MapPass = std::variant<ScaleAndShift, TransposeAndShift, ReplaceRows, ApplyQuantiles, SetRadius, OpenFunnel,
                             BendBanana, ChooseComponent, PlaceInComponent, CopyColumns, GatherColumns, RaiseToPower,
                             Cotangent, TransposeColumns, SplitRows, StoreCentredProduct, AddDraw, MeanSquares>;

}  // namespace mixula::backend
