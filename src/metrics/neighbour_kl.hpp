#pragma once

#include <vector>

#include "metrics/cloud.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

/// KL(sample | reference) from each row's distance to its fourth neighbour in either. Repeated rows count once. Both
/// are then cut to one size, since in many dimensions only that makes a perfect sample read zero.
class NeighbourKl {
 public:
  static constexpr Index usual_rows = 16384;

  /// Keeps a copy of at most `most_rows` of the reference, in its precision. Throws InputError on an unfit sample.
  NeighbourKl(backend::Device& device, backend::Workspace& workspace, const backend::Matrix& reference,
              Index most_rows = usual_rows, Index drawn_from = 0);

  /// Carves the workspace, so the sample must lie elsewhere. The standard error covers both samples.
  [[nodiscard]] Reading operator()(const backend::Matrix& sample, Index drawn_from = 0);

 private:
  [[nodiscard]] bool may_have_repeats(const backend::Matrix& points, const backend::Matrix& scratch);
  /// The cloud without the rows that repeat an earlier one, as placed in `points`. It reorders the cloud's list.
  [[nodiscard]] Cloud without_repeats(Cloud cloud, const backend::Matrix& points, const backend::Matrix& scratch);
  /// Fills `to` with rows spread over the cloud.
  void thin(Cloud cloud, const Frame& frame, const backend::Matrix& to, double* spare);
  void find_nearest(const backend::Matrix& points, const backend::Matrix& others, const backend::Matrix& nearest);
  /// For each half, the mean of dim log(distance).
  [[nodiscard]] std::vector<double> log_volumes(const backend::Matrix& nearest, Index size, bool across);
  void prepare(Index size, const backend::Matrix& nearest, double* spare);

  CloudWork work_;
  backend::Workspace* workspace_;
  Index most_rows_;
  Index reference_rows_;
  backend::OwnedMatrix points_;
  backend::OwnedMatrix lists_;
  backend::OwnedMatrix thinned_;
  Frame frame_;
  Cloud reference_;  ///< The distinct rows of points_.
  Index prepared_size_ = 0;
  double floor_ = missing;
};

}  // namespace mixula::metrics
