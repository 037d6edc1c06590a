#pragma once

#include <memory>
#include <optional>

#include "metrics/moments.hpp"
#include "model/target.hpp"

namespace mixula::metrics {

/// The potential and its gradient, where estimators need them.
class PotentialValues {
 public:
  PotentialValues(const Context& context, backend::Functor potential, const model::Target& target);

  /// Writes a double for each row. Estimators subtract energies, which may share a large constant or sum many terms,
  /// so all but those of a built-in profile are computed in float64.
  void write_energies(const backend::Matrix& points, double* out);
  [[nodiscard]] ColumnMoments energy_moments(const Spread& points);
  // These are at the states, and found once a measurement.
  [[nodiscard]] const ColumnMoments& energy_of_states();
  [[nodiscard]] Spread gradients();

  void forget_states() {
    energy_of_states_.reset();
    gradients_are_fresh_ = false;
  }

 private:
  backend::Evaluator& evaluator_for(const backend::Matrix& points);

  Context context_;
  backend::Functor potential_;
  const model::Target* target_;
  std::optional<backend::OwnedMatrix> widened_;
  std::unique_ptr<backend::Evaluator> precise_evaluator_;
  std::unique_ptr<backend::Evaluator> evaluator_;
  Index most_rows_ = 0;
  std::optional<ColumnMoments> energy_of_states_;
  std::optional<backend::OwnedMatrix> gradients_;
  bool gradients_are_fresh_ = false;
};

}  // namespace mixula::metrics
