#pragma once

#include <optional>
#include <vector>

#include "metrics/covariance.hpp"
#include "metrics/moments.hpp"

namespace mixula::metrics {

/// The moments of the measured sample, found once a measurement however many estimators ask. Asking may carve the
/// workspace.
class StateMoments {
 public:
  explicit StateMoments(const Context& context) : context_(context) {}

  [[nodiscard]] const std::vector<ColumnMoments>& columns() {
    return columns_ ? *columns_ : columns_.emplace(column_moments(context_, context_.states));
  }

  [[nodiscard]] const MomentFit& fit() {
    return fit_ ? *fit_ : fit_.emplace(fit_moments(context_.device, context_.workspace, context_.states));
  }

  void forget_states() {
    columns_.reset();
    fit_.reset();
  }

 private:
  Context context_;
  std::optional<std::vector<ColumnMoments>> columns_;
  std::optional<MomentFit> fit_;
};

}  // namespace mixula::metrics
