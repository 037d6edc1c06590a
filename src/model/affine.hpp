#pragma once

#include <vector>

#include "backend/memory.hpp"
#include "model/algebra.hpp"

namespace mixula::model {

/// Takes a point p to after + factors (p - before).
struct Affine {
  std::vector<double> before;
  Dense factors;  ///< A square matrix, or one row for a diagonal.
  std::vector<double> after;

  [[nodiscard]] static Affine scaling(std::vector<double> scales, std::vector<double> offsets);
};

/// An affine map in a device's memory.
class PlacedAffine {
 public:
  PlacedAffine(backend::Device& device, const Affine& map, int scalar_bytes);

  /// The new map has the extents of the old.
  void replace(const Affine& map);
  /// Maps each row. The matrices have the map's precision, and may be the same.
  void apply(const backend::Matrix& from, const backend::Matrix& to);

 private:
  backend::Device* device_;
  backend::OwnedMatrix before_;
  backend::OwnedMatrix factors_;
  backend::OwnedMatrix after_;
  backend::Workspace workspace_;
};

}  // namespace mixula::model
