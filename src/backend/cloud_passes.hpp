// The map passes that prepare a cloud of points for pairwise work. Lists of row numbers are doubles, so that they can
// be sorted.
#pragma once

#include <cmath>
#include <variant>

#include "backend/moment_passes.hpp"
#include "backend/view_passes.hpp"

namespace mixula::backend {

/// A linear combination of up to three vectors.
struct Blend {
  struct Term {
    double factor = 0;
    const double* values = nullptr;
  };
  Term terms[3];

  MIXULA_HD double operator()(Index i) const {
    double total = 0;
    for (const Term& term : terms) total += term.values == nullptr ? 0 : term.factor * term.values[i];
    return total;
  }
};

struct StoreBlend {
  Blend blend;
  double* to;

  MIXULA_HD void operator()(Index i, Index /*column*/) const { to[i] = blend(i); }
};

struct StoreLog2 {
  const double* from;
  double factor;
  double* to;

  MIXULA_HD void operator()(Index i, Index /*column*/) const { to[i] = std::log2(factor * from[i]); }
};

/// Takes one row from each of `count` equal stretches. Its place there follows the golden ratio: a fixed stride could
/// meet only one of several interleaved chains.
struct SpreadRows {
  const double* candidates;  ///< Null for 0, 1, 2, ...
  Index available;
  Index count;
  double* chosen;

  MIXULA_HD void operator()(Index i, Index /*column*/) const {
    const Index first = i * available / count;
    const Index length = (i + 1) * available / count - first;
    const Index place = first + Index(double(Word(i) * 0x9E3779B9U) * 0x1p-32 * double(length));
    chosen[i] = candidates == nullptr ? double(place) : candidates[place];
  }
};

/// The weights of the chosen rows; ones where there are none.
struct GatherWeights {
  Matrix from;
  const double* chosen;
  double* to;

  MIXULA_HD void operator()(Index i, Index /*column*/) const { to[i] = from.rows == 0 ? 1 : from(0, Index(chosen[i])); }
};

/// factor (row - centre) of the chosen rows, formed in double. Where `to` is wider, it fills every so many columns.
struct GatherRows {
  Matrix from;
  const double* chosen;
  const double* centre;
  double factor;
  Matrix to;
  Index first_column;
  Index column_step;

  MIXULA_HD void operator()(Index i, Index column) const {
    to.set(i, first_column + column * column_step, factor * (from(Index(chosen[i]), column) - centre[column]));
  }
};

/// Makes the number of each repeated row negative, so that sorting gathers them in front.
struct StrikeRepeats {
  const double* repeats;
  double* chosen;

  MIXULA_HD void operator()(Index i, Index /*column*/) const {
    if (repeats[i] > 0) chosen[i] = -1;
  }
};

/// The map passes that vector instructions would not speed up.
using CloudPass = std::variant<StoreBlend, StoreLog2, SpreadRows, GatherWeights, GatherRows, StrikeRepeats,
                               RankAndNumber, WeightedTransport, RadialFields, Responsibilities>;

}  // namespace mixula::backend
