// Searches for the points that strain an assumption most. They are seeded, and so repeat.
#pragma once

#include <mixula/theory.hpp>

#include <limits>

#include "theory/field.hpp"

namespace mixula::theory {

/// The lengths that a search tries, in units of the field's scale.
struct Reach {
  double shortest;
  double longest;
};

inline constexpr Reach near_mass{1e-3, 30};
inline constexpr Reach everywhere{1e-9, 1e7};

struct Strain {
  double value = -std::numeric_limits<double>::infinity();
  Point x{};
  Point y{};
};

enum class Derivative { gradient, hessian };

/// The largest ratio of the change in a derivative to the bound on it. A term with no constant is given 1.
[[nodiscard]] Strain worst_ratio(const Field& field, Derivative derivative, const Smoothness& bound,
                                 const Reach& reach);

/// The largest excess of a |x|^beta over <grad U(x), x>.
[[nodiscard]] Strain worst_shortfall(const Field& field, double a, double beta, const Reach& reach);

/// Minus the least <grad U(x), x> / |x|^beta, far out.
[[nodiscard]] Strain weakest_push(const Field& field, double beta);

/// The largest |x| near which U bends downwards, along x - y.
[[nodiscard]] Strain farthest_concavity(const Field& field);

}  // namespace mixula::theory
