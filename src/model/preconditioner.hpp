#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <optional>
#include <vector>

#include "model/affine.hpp"

namespace mixula::model {

/// The change of coordinates x = centre + L u, with L = diag(scale) root. A scheme that runs on u is preconditioned by
/// the covariance L L^T.
struct Preconditioner {
  std::vector<double> centre;
  std::vector<double> scale;
  Dense root{};  ///< The symmetric root of a correlation matrix; empty for a diagonal preconditioner.

  /// `covariance` is positive definite, or one row of variances.
  [[nodiscard]] static Preconditioner of(const Dense& covariance, std::vector<double> centre);
  [[nodiscard]] static Preconditioner identity(Index dim, bool dense);

  [[nodiscard]] bool is_dense() const { return root.rows > 0; }
  [[nodiscard]] Affine to_user() const;
  [[nodiscard]] Affine to_whitened() const;

  // Each of these maps the rows of a matrix.
  [[nodiscard]] Dense whiten_points(Dense points) const;
  [[nodiscard]] Dense whiten_gradients(Dense gradients) const;
  [[nodiscard]] Dense displacements_in_user(Dense whitened) const;
};

/// What a spec asks for.
struct Preconditioning {
  bool dense = false;
  std::optional<Dense> covariance{};  ///< If given.
  std::optional<Index> warm_up{};     ///< If it is to be learnt.

  [[nodiscard]] bool is_wanted() const { return covariance || warm_up; }
};

[[nodiscard]] Preconditioning read_preconditioning(Component& preconditioner, Index dim);
[[nodiscard]] std::vector<CatalogEntry> preconditioner_entries();

}  // namespace mixula::model
