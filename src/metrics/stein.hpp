#pragma once

#include "metrics/cloud.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

struct SteinOptions {
  Index most_rows = 8192;
  double length = 1;  ///< The kernel is (1 + r^2 / length^2)^(-1/2).
};

/// The squared kernel Stein discrepancy from exp(-U), as a U-statistic, which near zero can be negative.
class SteinDiscrepancy {
 public:
  SteinDiscrepancy(backend::Device& device, backend::Workspace& workspace, Index dim, const SteinOptions& options = {});

  /// `gradients` holds grad U at each point. Carves the workspace, so both must lie elsewhere.
  [[nodiscard]] Reading operator()(const backend::Matrix& points, const backend::Matrix& gradients,
                                   Index drawn_from = 0);

 private:
  CloudWork work_;
  backend::Workspace* workspace_;
  SteinOptions options_;
};

}  // namespace mixula::metrics
