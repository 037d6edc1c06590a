#pragma once

#include <mixula/catalog.hpp>
#include <mixula/schemes/smoothed.hpp>
#include <mixula/spec.hpp>

#include <optional>
#include <vector>

#include "backend/device.hpp"

namespace mixula::model {

/// What happens where the gradient is too large for the step.
enum class Overshoot { diverges, is_tamed, is_rejected };

/// A scheme as the host sees it: its code for the back ends, the symmetries that a step keeps, and its limits.
struct Scheme {
  backend::Functor functor;
  bool commutes_with_rotations = true;
  bool acts_by_coordinate = true;
  bool is_plain_ula = false;
  Overshoot overshoot = Overshoot::diverges;
  /// The scheme is as stable as ULA is with a step of strain eta^power. A step then moves a chain by about the root of
  /// 2 eta^power.
  double strain = 1;
  int power = 1;
  bool subtracts_energies = false;
  std::optional<schemes::Smoothing> smoothing{};
};

[[nodiscard]] Scheme make_scheme(Component& scheme, Index dim, Index data_rows);
/// Known before the potential is, which then keeps its data row by row.
[[nodiscard]] inline bool samples_rows(const Component& scheme) { return scheme.name == "sgld"; }
[[nodiscard]] std::vector<CatalogEntry> scheme_entries();

}  // namespace mixula::model
