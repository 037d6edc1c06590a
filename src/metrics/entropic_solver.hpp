// Sinkhorn's iteration in the log domain, for the cost |x - y|^2 in units that make epsilon 1.
#pragma once

#include <stdexcept>

#include "metrics/cloud.hpp"

namespace mixula::metrics {

struct NotConverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A cloud, its centred points, and the vectors that a solver fills for it.
struct TransportSide {
  Cloud cloud;
  backend::Matrix points;
  backend::Matrix vectors;

  [[nodiscard]] static backend::Matrix vector_extents(Index size) { return backend::extents(3, size); }
  [[nodiscard]] double* log2_weights() const { return line(vectors, 0); }
  /// The potential of the transport onto itself.
  [[nodiscard]] double* own() const { return line(vectors, 1); }
  /// The potential of the transport onto the other side.
  [[nodiscard]] double* cross() const { return line(vectors, 2); }
};

/// Each solve throws std::runtime_error if it has not converged within `most_iterations`.
class EntropicSolver {
 public:
  /// `size` is that of the larger side.
  [[nodiscard]] static backend::Matrix scratch_extents(Index size) { return backend::extents(3, size); }

  EntropicSolver(CloudWork& work, const backend::Matrix& scratch, Index most_iterations)
      : work_(&work), scratch_(scratch), most_iterations_(most_iterations) {}

  void solve_own(const TransportSide& side);
  /// After solve_own on both.
  void solve_cross(const TransportSide& a, const TransportSide& b);

 private:
  /// The best potential on `to` against `potential` on `from`. It lasts until the next call.
  const double* respond(const TransportSide& to, const TransportSide& from, const double* potential, double epsilon);
  void store(const TransportSide& side, const backend::Blend& blend, double* to);
  void count_iteration(double misplaced, double epsilon);

  CloudWork* work_;
  backend::Matrix scratch_;
  Index most_iterations_;
  Index iterations_ = 0;
};

}  // namespace mixula::metrics
