#pragma once

#include <optional>

#include "metrics/binned_views.hpp"
#include "metrics/sample_transport.hpp"
#include "metrics/telling_directions.hpp"

namespace mixula::metrics {

/// Distances along the direction that separates two samples best. It is chosen on one half of each and judged on the
/// other, since in many dimensions some direction separates any two samples.
class FittedProjection {
 public:
  /// Whether samples of these extents can be halved.
  [[nodiscard]] static bool suits(const backend::Matrix& sample, const backend::Matrix& reference);
  [[nodiscard]] static double bytes_for(const backend::Matrix& sample, const backend::Matrix& reference);

  FittedProjection(const Context& context, const Side& reference, const double* centre);

  [[nodiscard]] Reading estimate(const Distance& distance, double risk);
  void forget_states() { is_fitted_ = false; }

 private:
  /// Every rank holds both in full.
  struct Halves {
    Halves(backend::Device& device, const Spread& all);
    void fill(backend::Device& device) const;

    Spread whole;
    backend::OwnedMatrix fitted;
    backend::OwnedMatrix judged;
  };

  [[nodiscard]] std::vector<double> scores(const Distance& distance);

  Context context_;
  Halves sample_;
  Halves reference_;
  TellingDirections finder_;
  backend::OwnedMatrix candidates_;
  backend::OwnedMatrix chosen_;
  Views along_candidates_;
  BinnedViews candidate_bins_;
  BinnedViews chosen_bins_;
  SampleTransport chosen_transport_;
  bool is_fitted_ = false;
};

}  // namespace mixula::metrics
