#pragma once

#include <mixula/potentials/evaluation.hpp>

namespace mixula::potentials {

/// U(x) = r^2 / (2 sigma^2).
struct Gaussian : Radial {
  double precision;  ///< 1 / sigma^2

  template <class Real>
  MIXULA_HD Real energy(Real r2) const {
    return Real(0.5 * precision) * r2;
  }

  template <class Real>
  MIXULA_HD Real slope(Real /*r2*/) const {
    return Real(precision);
  }
};

/// U(x) = sum_j (x_j - mean)^2 / (2 sigma^2).
struct ShiftedGaussian : Separable {
  double precision;
  double mean;

  template <class Real>
  MIXULA_HD Real energy(Real x) const {
    return Real(0.5) * (x - Real(mean)) * derivative(x);
  }

  template <class Real>
  MIXULA_HD Real derivative(Real x) const {
    return Real(precision) * (x - Real(mean));
  }
};

/// U(x) = sum_j precision_j (x_j - mean_j)^2 / 2.
struct DiagonalGaussian : Summed {
  Table mean_and_precision;  ///< Two rows.

  template <class At, class Real = typename At::Real>
  MIXULA_HD Real evaluate(const At& at) const {
    const Table table = mean_and_precision;
    const auto pull = [&](Real x, int j)
                          MIXULA_INLINE_LAMBDA { return table.at<Real>(1, j) * (x - table.at<Real>(0, j)); };
    at.set_gradient(pull);
    return Real(0.5) *
           at.energy_sum([&](Real x, int j) MIXULA_INLINE_LAMBDA { return (x - table.at<Real>(0, j)) * pull(x, j); });
  }
};

/// U(x) = |A x - A mean|^2 / 2, where A is triangular and A^T A is the inverse of the covariance.
struct DenseGaussian : Linear {
  Rows factor;

  template <class At>
  MIXULA_HD auto evaluate(const At& at) const {
    return at.through(factor, HalfSquare{});
  }
};

}  // namespace mixula::potentials
