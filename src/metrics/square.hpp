// Small dense algebra on the host. Eigen is slow to compile, so it is kept to one translation unit.
#pragma once

#include <mixula/maths/base.hpp>

#include <vector>

namespace mixula::metrics {

/// A row-major square matrix.
struct Square {
  Index size = 0;
  std::vector<double> entries;

  Square() = default;
  explicit Square(Index side) : size(side), entries(side * side) {}

  double& operator()(Index row, Index column) { return entries[row * size + column]; }
  double operator()(Index row, Index column) const { return entries[row * size + column]; }
};

/// matrix = vectors^T diag(values) vectors, with the values ascending.
struct Spectrum {
  std::vector<double> values;
  Square vectors;
};

/// Of a matrix that has overflowed, every number is NaN.
[[nodiscard]] Spectrum spectrum_of(const Square& symmetric);
[[nodiscard]] Square product(const Square& a, const Square& b);
/// The dot product of each pair of rows of a row-major matrix.
[[nodiscard]] Square products_of_rows(const std::vector<double>& entries, Index rows);
/// vectors^T diag(values) vectors
[[nodiscard]] Square with_values(const Square& vectors, const std::vector<double>& values);
/// map symmetric map^T
[[nodiscard]] Square congruent(const Square& map, const Square& symmetric);
[[nodiscard]] Square transposed(const Square& matrix);
[[nodiscard]] std::vector<double> times(const Square& matrix, const std::vector<double>& vector);
[[nodiscard]] double dot(const std::vector<double>& a, const std::vector<double>& b);
[[nodiscard]] double trace(const Square& matrix);

/// f(matrix), for a function of its eigenvalues.
template <class Function>
Square function_of(const Spectrum& spectrum, const Function& f) {
  std::vector<double> values = spectrum.values;
  for (double& value : values) value = f(value);
  return with_values(spectrum.vectors, values);
}

}  // namespace mixula::metrics
