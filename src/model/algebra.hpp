// Small dense algebra on the host. Eigen is kept to one translation unit.
#pragma once

#include <mixula/maths/base.hpp>

#include <optional>
#include <span>
#include <vector>

namespace mixula::model {

struct Dense {
  Index rows = 0;
  Index columns = 0;
  std::vector<double> values = std::vector<double>(rows * columns);  ///< Row-major.

  double& operator()(Index i, Index j) { return values[i * columns + j]; }
  double operator()(Index i, Index j) const { return values[i * columns + j]; }
  [[nodiscard]] std::span<double> row(Index i) { return std::span(values).subspan(i * columns, columns); }
  [[nodiscard]] std::span<const double> row(Index i) const { return std::span(values).subspan(i * columns, columns); }
};

[[nodiscard]] Dense product(const Dense& a, const Dense& b);
[[nodiscard]] Dense transposed(const Dense& a);
/// a^T a
[[nodiscard]] Dense gram(const Dense& a);
[[nodiscard]] std::vector<double> column_means(const Dense& a);
/// Subtracts each column's mean, and returns the means.
std::vector<double> centre_columns(Dense& a);

/// The upper triangular A with A^T A = a, or its inverse; nothing unless `a` is positive definite.
[[nodiscard]] std::optional<Dense> cholesky_factor(const Dense& a);
[[nodiscard]] std::optional<Dense> inverse(const Dense& a);

struct Spectrum {
  std::vector<double> values;  ///< Increasing.
  Dense vectors;               ///< As columns.
};

/// Of a symmetric matrix.
[[nodiscard]] Spectrum spectrum_of(const Dense& a);

/// Raises a symmetric matrix to a power, once its eigenvalues are brought within the limits.
[[nodiscard]] Dense symmetric_power(const Dense& a, double exponent, double least = 0, double most = 1e300);

/// R of a QR decomposition: upper triangular, with at most as many rows as columns, and R^T R = a^T a.
[[nodiscard]] Dense triangular_reduction(const Dense& a);

}  // namespace mixula::model
