// Numbers that every chain reads, in the back end's memory and in the precision of the chains.
#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula {

/// Row-major. Each row starts on 16 bytes, and is padded with zeros to a multiple of four entries.
struct Table {
  const void* data = nullptr;
  int stride = 0;

  template <class Scalar>
  [[nodiscard]] MIXULA_HD const Scalar* row(Index i) const {
    return static_cast<const Scalar*>(__builtin_assume_aligned(static_cast<const Scalar*>(data) + i * stride, 16));
  }

  template <class Real>
  [[nodiscard]] MIXULA_HD Real at(Index i, int j) const {
    return Real(row<typename Maths<Real>::Scalar>(i)[j]);
  }
};

/// A matrix with a column for each coordinate, and a response for each row.
struct Rows {
  Table matrix{};
  Table responses{};  ///< One row of `count` entries.
  int count = 0;
  bool upper_triangular = false;  ///< Row i is zero before column i.
};

/// A function of <row, x>, and its derivative.
template <class Real>
struct Link {
  Real value;
  Real rate;
};

/// (z - response)^2 / 2
struct HalfSquare {
  template <class Real>
  MIXULA_HD Link<Real> operator()(Real z, Real response) const {
    const Real residual = z - response;
    return {Real(0.5) * residual * residual, residual};
  }
};

/// Which of `count` rows a random word picks.
MIXULA_HD int row_picked_by(Word word, int count) { return int((Seed{word} * Seed(count)) >> 32U); }

}  // namespace mixula
