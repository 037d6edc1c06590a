#include "metrics/square.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cpu/dispatch.hpp"

namespace mixula::metrics {
namespace {

/// Eigen's matrices are column-major, so this is the transpose.
Eigen::Map<const Eigen::MatrixXd> flipped(const Square& matrix) {
  return {matrix.entries.data(), matrix.size, matrix.size};
}

/// a b^T for rows of one length, where that is known to be symmetric.
Square symmetric_product(const double* a, const double* b, Index rows, Index length) {
  Square result(rows);
  cpu::choose_instruction_set().multiply({a, b, 1, length, result.entries.data(), rows, length, rows, true});
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < i; ++j) result(j, i) = result(i, j);
  }
  return result;
}

}  // namespace

// Eigen's products would be held to the baseline instruction set.
Square product(const Square& a, const Square& b) {
  const Index n = a.size;
  Square result(n);
  cpu::choose_instruction_set().multiply(
      {a.entries.data(), b.entries.data(), n, 1, result.entries.data(), n, n, n, false});
  return result;
}

Square products_of_rows(const std::vector<double>& entries, Index rows) {
  return symmetric_product(entries.data(), entries.data(), rows, std::ssize(entries) / rows);
}

Square with_values(const Square& vectors, const std::vector<double>& values) {
  const Square columns = transposed(vectors);
  Square scaled = columns;
  for (Index i = 0; i < scaled.size; ++i) {
    for (Index j = 0; j < scaled.size; ++j) scaled(i, j) *= values[j];
  }
  return symmetric_product(scaled.entries.data(), columns.entries.data(), vectors.size, vectors.size);
}

Spectrum spectrum_of(const Square& symmetric) {
  if (!flipped(symmetric).allFinite()) {
    Spectrum unknown{std::vector<double>(symmetric.size, std::nan("")), Square(symmetric.size)};
    std::ranges::fill(unknown.vectors.entries, std::nan(""));
    return unknown;
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(flipped(symmetric));
  if (solver.info() != Eigen::Success) throw std::runtime_error("the eigenvalues of a covariance did not converge");
  Spectrum spectrum{{solver.eigenvalues().begin(), solver.eigenvalues().end()}, Square(symmetric.size)};
  std::copy_n(solver.eigenvectors().data(), spectrum.vectors.entries.size(), spectrum.vectors.entries.begin());
  return spectrum;
}

Square congruent(const Square& map, const Square& symmetric) {
  return symmetric_product(product(map, symmetric).entries.data(), map.entries.data(), map.size, map.size);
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
  const Eigen::Map<const Eigen::VectorXd> entries(vector.data(), matrix.size);
  for (Index i = 0; i < matrix.size; ++i) result[i] = flipped(matrix).col(i).dot(entries);
  return result;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  using Vector = Eigen::Map<const Eigen::VectorXd>;
  return Vector(a.data(), Eigen::Index(a.size())).dot(Vector(b.data(), Eigen::Index(b.size())));
}

double trace(const Square& matrix) { return flipped(matrix).trace(); }

}  // namespace mixula::metrics
