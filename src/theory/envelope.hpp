#pragma once

#include "theory/reduction.hpp"

namespace mixula::theory {

/// The largest convex function V under the profile U.
struct Envelope {
  double oscillation;  ///< max (U - V)
  double poincare;     ///< Of exp(-V).
};

/// `convex_from` is a distance past which the profile is convex, or 0 if none is known. Nothing if the profile is
/// already convex, or has no envelope that can be normalised.
[[nodiscard]] std::optional<Envelope> convex_envelope(const Reduction& reduction, double convex_from);

}  // namespace mixula::theory
