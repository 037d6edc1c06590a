#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/moments.hpp"
#include "metrics/sample_transport.hpp"

namespace mixula::metrics {

/// Distances from the chains to a reference sample: the spec's file, or else as many exact draws as there are chains.
class ReferenceDistances {
 public:
  /// Loads or draws the sample. Throws InputError on a file that cannot be used.
  explicit ReferenceDistances(const Context& context);
  ReferenceDistances(const ReferenceDistances&) = delete;
  ReferenceDistances& operator=(const ReferenceDistances&) = delete;

  /// The sample's extents, without loading it.
  [[nodiscard]] static backend::Matrix extents_for(const model::Problem& problem);

  [[nodiscard]] Reading sliced_w2();
  /// Exact in one dimension; otherwise a lower bound.
  [[nodiscard]] Reading wasserstein(double order);

 private:
  [[nodiscard]] Views random_directions() const;
  [[nodiscard]] Views single_view() const;
  [[nodiscard]] Reading mean_shift(double risk);

  Context context_;
  bool from_file_;
  backend::OwnedMatrix sample_;
  std::string description_;
  std::vector<double> mean_;
  double total_variance_ = 0;
  std::optional<backend::Uploaded<double>> centre_;
  std::optional<backend::OwnedMatrix> axis_;
  std::optional<SampleTransport> sliced_;
  std::optional<SampleTransport> single_;
};

}  // namespace mixula::metrics
