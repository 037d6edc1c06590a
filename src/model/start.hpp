#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <vector>

#include "model/target.hpp"

namespace mixula::model {

/// The law of step 0: the target itself, or N(mean, sigma^2 I) with a sigma that may be zero. Or the rows of a sample,
/// and then such a Gaussian covers them.
struct Start {
  bool from_target = false;
  std::vector<double> mean;  ///< One value for every coordinate, or one for each.
  double sigma = 0;
  std::shared_ptr<const Dense> sample{};
  bool is_warm = false;  ///< The chains first take the warm-up from there, and step 0 is where that leaves them.

  [[nodiscard]] double mean_of(Index coordinate) const { return mean[mean.size() == 1 ? 0 : coordinate]; }
  [[nodiscard]] bool has_identical_coordinates() const;
  [[nodiscard]] double distance_from(double centre, Index dim) const;
  /// The coordinate whose mean is farthest from `centre`.
  [[nodiscard]] Index farthest_from(double centre) const;
};

/// `width` is the sd of one of the target's coordinates, or 0 where that is not known.
[[nodiscard]] Start make_start(Component& init, const Target& target, Index dim, double width);
[[nodiscard]] std::vector<CatalogEntry> start_entries();

}  // namespace mixula::model
