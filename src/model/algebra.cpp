#include "model/algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace mixula::model {
namespace {

using Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

MatrixXd to_eigen(const Dense& a) { return Eigen::Map<const RowMajor>(a.values.data(), a.rows, a.columns); }

Dense from_eigen(const MatrixXd& a) {
  Dense dense{a.rows(), a.cols()};
  Eigen::Map<RowMajor>(dense.values.data(), a.rows(), a.cols()) = a;
  return dense;
}

}  // namespace

Dense product(const Dense& a, const Dense& b) { return from_eigen(to_eigen(a) * to_eigen(b)); }

Dense transposed(const Dense& a) { return from_eigen(to_eigen(a).transpose()); }

Dense gram(const Dense& a) { return product(transposed(a), a); }

std::vector<double> column_means(const Dense& a) {
  std::vector<double> means(a.columns);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) means[j] += (a(i, j) - means[j]) / double(i + 1);
  }
  return means;
}

std::vector<double> centre_columns(Dense& a) {
  std::vector<double> means = column_means(a);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) a(i, j) -= means[j];
  }
  return means;
}

std::optional<Dense> cholesky_factor(const Dense& a) {
  const Eigen::LLT<MatrixXd> factors(to_eigen(a));
  if (factors.info() != Eigen::Success) return std::nullopt;
  Dense factor = from_eigen(factors.matrixU());
  // A pivot that is all rounding belongs to a singular matrix.
  for (Index j = 0; j < a.rows; ++j) {
    if (!(factor(j, j) * factor(j, j) > 1e-14 * a(j, j))) return std::nullopt;
  }
  return factor;
}

std::optional<Dense> inverse(const Dense& a) {
  const std::optional<Dense> factor = cholesky_factor(a);
  if (!factor) return std::nullopt;
  MatrixXd root = MatrixXd::Identity(a.rows, a.rows);
  to_eigen(*factor).triangularView<Eigen::Upper>().solveInPlace(root);
  return gram(transposed(from_eigen(root)));
}

Spectrum spectrum_of(const Dense& a) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> spectrum(to_eigen(a));
  return {from_eigen(spectrum.eigenvalues()).values, from_eigen(spectrum.eigenvectors())};
}

Dense symmetric_power(const Dense& a, double exponent, double least, double most) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> spectrum(to_eigen(a));
  const Eigen::VectorXd roots = spectrum.eigenvalues().array().max(least).min(most).pow(exponent / 2);
  return gram(from_eigen(roots.asDiagonal() * spectrum.eigenvectors().transpose()));
}

Dense triangular_reduction(const Dense& a) {
  MatrixXd factors = to_eigen(a);
  const Eigen::HouseholderQR<Eigen::Ref<MatrixXd>> in_place(factors);
  return from_eigen(factors.topRows(std::min(a.rows, a.columns)).triangularView<Eigen::Upper>());
}

}  // namespace mixula::model
