#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <vector>

#include "backend/device.hpp"

namespace mixula::model {

/// A scheme as the host sees it: its code for the back ends, and the symmetries that a step keeps.
struct Scheme {
  backend::Functor functor;
  bool commutes_with_rotations;
  bool acts_by_coordinate;
  bool tamed;
};

[[nodiscard]] Scheme make_scheme(Component& scheme);
[[nodiscard]] std::vector<CatalogEntry> scheme_entries();

}  // namespace mixula::model
