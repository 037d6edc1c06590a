#pragma once

#include <vector>

#include "metrics/entropic_solver.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

struct SinkhornOptions {
  Index most_rows = 4096;
  /// As a share of the mean squared distance within the reference, or of a 16th of the sample's if that is more.
  double epsilon = 0.05;
  Index most_iterations = 5000;
  int splits = 8;  ///< Of the reference, at each of two sizes, for the floor. With none there is no floor.
};

/// OT(a, b) - OT(a, a) / 2 - OT(b, b) / 2, where OT is the least of E |x - y|^2 + epsilon KL(plan | a x b).
/// Both functions throw InputError on an unfit sample, and std::runtime_error if an iteration does not converge.
class SinkhornDivergence {
 public:
  /// Keeps a copy of at most `most_rows` of the reference, in its precision.
  SinkhornDivergence(backend::Device& device, backend::Workspace& workspace, const Sample& reference,
                     const SinkhornOptions& options = {});

  /// Carves the workspace, so the sample must lie elsewhere. The standard error covers both samples.
  [[nodiscard]] Reading operator()(const Sample& sample);

  /// Summed over coordinates: about what a sample that has collapsed to the reference's mean reads.
  [[nodiscard]] double reference_variance() const { return extent_.variance; }

 private:
  struct Room;
  /// A side whose own transport is solved, and the mean that was taken off it, in units of sqrt(epsilon).
  struct Solved {
    TransportSide side;
    std::vector<double> mean;
  };

  [[nodiscard]] Room carve(Index size);
  [[nodiscard]] Solved solve_own(const Room& room, const Cloud& cloud, const Frame& frame,
                                 const TransportSide& storage);
  /// In units of epsilon.
  [[nodiscard]] Reading divergence(const Room& room, const Solved& a, const Solved& b);
  /// The mean value and the root mean square error between random parts of the reference.
  [[nodiscard]] Reading between_parts(const Room& room, Index first_size, Index second_size);
  [[nodiscard]] double floor_for(const Room& room, Index size);

  CloudWork work_;
  backend::Workspace* workspace_;
  SinkhornOptions options_;
  Index reference_rows_;
  backend::OwnedMatrix points_;
  backend::OwnedMatrix lists_;
  backend::OwnedMatrix vectors_;
  Extent extent_;
  double epsilon_ = 0;
  Solved reference_;
  std::vector<double> weighty_rows_;  ///< Those that a split may draw.
  Index floor_size_ = 0;
  double floor_ = missing;
};

}  // namespace mixula::metrics
