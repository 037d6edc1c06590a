#include "metrics/square.hpp"

#include <Eigen/Eigenvalues>
#include <stdexcept>

namespace mixula::metrics {
namespace {

/// Eigen's matrices are column-major, so this is the transpose.
Eigen::Map<const Eigen::MatrixXd> flipped(const Square& matrix) {
  return {matrix.entries.data(), matrix.size, matrix.size};
}

}  // namespace

Square product(const Square& a, const Square& b) {
  Square result(a.size);
  Eigen::Map<Eigen::MatrixXd>(result.entries.data(), a.size, a.size).noalias() = flipped(b) * flipped(a);
  return result;
}

Spectrum spectrum_of(const Square& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(flipped(symmetric));
  if (solver.info() != Eigen::Success) throw std::runtime_error("the eigenvalues of a covariance did not converge");
  Spectrum spectrum{{solver.eigenvalues().begin(), solver.eigenvalues().end()}, Square(symmetric.size)};
  std::copy_n(solver.eigenvectors().data(), spectrum.vectors.entries.size(), spectrum.vectors.entries.begin());
  return spectrum;
}

Square congruent(const Square& map, const Square& symmetric) {
  return product(product(map, symmetric), transposed(map));
}

Square transposed(const Square& matrix) {
  Square result(matrix.size);
  for (Index i = 0; i < matrix.size; ++i) {
    for (Index j = 0; j < matrix.size; ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

std::vector<double> times(const Square& matrix, const std::vector<double>& vector) {
  std::vector<double> result(matrix.size);
  for (Index i = 0; i < matrix.size; ++i) {
    for (Index j = 0; j < matrix.size; ++j) result[i] += matrix(i, j) * vector[j];
  }
  return result;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  using Vector = Eigen::Map<const Eigen::VectorXd>;
  return Vector(a.data(), Eigen::Index(a.size())).dot(Vector(b.data(), Eigen::Index(b.size())));
}

double trace(const Square& matrix) { return flipped(matrix).trace(); }

}  // namespace mixula::metrics
