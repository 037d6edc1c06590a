#pragma once

#include <mixula/estimate.hpp>

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "metrics/context.hpp"
#include "metrics/law_comparison.hpp"
#include "model/problem.hpp"

namespace mixula::metrics {

/// Distances from the chains' law to the target, through one-dimensional views whose law under the target is known.
/// Where symmetry lets one view carry the whole distance, the estimate is exact. Otherwise it is the best lower bound.
class TargetDistances {
 public:
  TargetDistances(const Context& context, const model::Problem& problem);

  [[nodiscard]] Kind kind(const Distance& distance) const;
  [[nodiscard]] Reading estimate(const Distance& distance, double risk);
  /// Whether no view carries the distance, and nothing is known of where the chains started.
  [[nodiscard]] bool is_blind_to(const Distance& distance) const {
    return start_is_forgotten_ && !carrying_view(distance);
  }

  /// The states have moved, so the views must be taken again.
  void forget_states();
  /// The states no longer descend from the spec's start, so none of its symmetry may be assumed.
  void forget_start();

 private:
  enum class View {
    radius,
    pooled,     ///< All coordinates, as one sample.
    angle,      ///< To the axis from the target's centre to the start's.
    coordinate  ///< The one that starts farthest from the centre.
  };

  struct ViewState {
    LawComparison comparison;
    backend::Uploaded<Index> ranks;
    std::vector<double> values;  ///< At the ranks; empty until taken.
  };

  [[nodiscard]] bool is_isotropic() const;
  [[nodiscard]] bool is_product() const;
  [[nodiscard]] std::optional<View> carrying_view(const Distance& distance) const;
  [[nodiscard]] std::vector<View> bounding_views(const Distance& distance) const;
  [[nodiscard]] Reading through(View view, const Distance& distance, double risk);
  [[nodiscard]] Reading mean_shift(double risk);
  [[nodiscard]] Index pooled_columns() const;
  [[nodiscard]] Reading binned(View view, double risk);
  /// Of this rank's keys. Wide ones are doubles, whatever the states are.
  [[nodiscard]] backend::Matrix key_extents(View view, bool is_wide) const;
  ViewState& state_of(View view);
  ViewState& take(View view);
  [[nodiscard]] std::vector<double> sorted_keys(View view, bool is_wide);
  void write_keys(View view, const backend::Matrix& keys, const backend::Matrix& spare);

  Context context_;
  const model::Problem* problem_;
  bool start_is_forgotten_ = false;
  bool start_is_centred_;
  bool start_is_identical_;
  std::optional<backend::Uploaded<double>> centre_;  ///< Absent where the origin serves.
  std::optional<backend::Uploaded<double>> axis_;
  std::map<View, ViewState> views_;
};

}  // namespace mixula::metrics
