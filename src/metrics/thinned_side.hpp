#pragma once

#include <optional>

#include "metrics/side.hpp"

namespace mixula::metrics {

/// The rows of a side that lie far enough apart to be independent: a copy of them, unless that is all of its rows.
class ThinnedSide {
 public:
  ThinnedSide(backend::Device& device, const Side& whole);

  /// Whether so many rows would be left, and one for each rank.
  [[nodiscard]] static bool leaves(const Side& whole, Index rows);

  /// Takes the rows again, after they have moved.
  void fill(backend::Device& device) const;

  [[nodiscard]] const Side& side() const { return side_; }

 private:
  Spread whole_;
  std::vector<double> chosen_;
  std::optional<backend::OwnedMatrix> points_;
  Side side_;
};

}  // namespace mixula::metrics
