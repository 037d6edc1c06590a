#pragma once

#include <mixula/ensemble.hpp>

#include <cstdint>
#include <functional>

#include "ranks/group.hpp"

namespace mixula::study {

/// Advances in legs of a fraction of a second, which changes no result, so that progress shows and a stop is heard.
class Pacer {
 public:
  /// `goes_on`, if set, is asked after each leg. The ensemble's ranks take the same legs, and stop together.
  Pacer(Ensemble& ensemble, std::function<bool(std::int64_t step)> goes_on, const ranks::Group& group = ranks::Group());

  /// Stops short on request, or when no chain is left to advance.
  void advance_to(std::int64_t step);

  [[nodiscard]] bool was_stopped() const { return was_stopped_; }
  [[nodiscard]] bool all_diverged() const { return divergence_.count == ensemble_->spec().chains; }
  [[nodiscard]] const Divergence& divergence() const { return divergence_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void set_leg(double steps);

  Ensemble* ensemble_;
  std::function<bool(std::int64_t)> goes_on_;
  ranks::Group group_;
  Divergence divergence_;
  std::int64_t leg_ = 0;
  double seconds_ = 0;
  bool was_stopped_ = false;
};

}  // namespace mixula::study
