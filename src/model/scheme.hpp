#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <functional>
#include <vector>

#include "backend/device.hpp"

namespace mixula::model {

/// What keeps a step from overshooting where the gradient is large.
enum class Restraint {
  none,
  taming,
  metropolis,
  inertia  ///< None either, but eta is then a time step with other limits.
};

/// A scheme as the host sees it: its code for the back ends, and the symmetries that a step keeps.
struct Scheme {
  backend::Functor functor;
  bool commutes_with_rotations = true;
  bool acts_by_coordinate = true;
  Restraint restraint = Restraint::none;
  bool is_plain_ula = false;
  /// For a scheme that subtracts energies: how large a difference it must resolve, at a step size.
  std::function<double(double eta)> energy_difference{};
};

[[nodiscard]] Scheme make_scheme(Component& scheme);
[[nodiscard]] std::vector<CatalogEntry> scheme_entries();

}  // namespace mixula::model
