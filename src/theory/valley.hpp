// The direction in which a potential pushes back least. Random search misses it, since it is a thin valley.
#pragma once

#include "theory/field.hpp"

namespace mixula::theory {

struct Valley {
  Point x;
  double push;  ///< <grad U(x), x>
};

/// Minimises the push over the sphere through `start`, by conjugate gradients.
[[nodiscard]] Valley descend_on_sphere(const Field& field, const Point& start);

}  // namespace mixula::theory
