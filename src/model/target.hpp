#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <functional>
#include <vector>

#include "backend/device.hpp"

namespace mixula::model {

/// A potential as the host sees it: its code for the back ends, its symmetries, and its one-dimensional profile.
struct Target {
  backend::Functor functor;
  bool radial = false;     ///< About the centre.
  bool separable = false;  ///< With one even profile for every coordinate.
  double centre = 0;       ///< The same in every coordinate.
  /// U at a distance from the centre; for a separable potential, one coordinate's share.
  std::function<double(double)> profile;
  std::function<double(double)> float32_profile;
  /// profile'(r) / r, computed in the given precision.
  std::function<double(double, Precision)> slope;
  bool may_have_far_wells = false;  ///< Beyond barriers of any height, where only a thorough search finds them.
  double smoothness = 1;            ///< L, the largest Holder constant of the gradient, and at least 1.
  double tail_exponent = 2;         ///< beta: U grows like r^beta.
};

/// Fills the component's defaults in. Throws InputError.
[[nodiscard]] Target make_target(Component& potential, Index dim);
[[nodiscard]] std::vector<CatalogEntry> potential_entries();

}  // namespace mixula::model
