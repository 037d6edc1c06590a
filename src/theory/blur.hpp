#pragma once

#include "theory/panels.hpp"
#include "theory/reduction.hpp"

namespace mixula::theory {

/// The law of a reduction's variable once isotropic Gaussian noise is added to a point where it is m: non-central chi
/// for a radius, and normal for a coordinate.
class Blur {
 public:
  Blur(bool is_radius, Index dim, double sd);
  Blur(const Reduction& reduction, double sd) : Blur(reduction.is_radius(), reduction.dim(), sd) {}

  [[nodiscard]] double sd() const { return sd_; }
  [[nodiscard]] double centre(double m) const;
  /// Holds all but 1e-22 of the mass.
  [[nodiscard]] Panel reach(double m) const;
  [[nodiscard]] double density(double x, double m) const;

 private:
  bool is_radius_;
  double order_;  ///< Of the Bessel function: dim / 2 - 1.
  double sd_;
  double log_series_scale_;
};

}  // namespace mixula::theory
