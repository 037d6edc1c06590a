#pragma once

#include <mixula/maths/base.hpp>

namespace mixula {

/// One chain's coordinates, as an observable reads them. It is a view in the sense of a General potential.
template <class Number>
struct Row {
  using Real = Number;

  const Real* values;
  int dim;

  [[nodiscard]] MIXULA_HD int size() const { return dim; }
  MIXULA_HD Real operator[](int j) const { return values[j]; }
};

}  // namespace mixula
