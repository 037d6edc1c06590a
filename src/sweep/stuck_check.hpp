#pragma once

#include <optional>
#include <utility>

#include "sweep/plan.hpp"

namespace mixula::sweeping {

/// Chains behind a barrier, or whose steps are nearly all rejected, give a flat curve too. A few others that start at
/// the reference show the bias alone, and so tell the two apart.
class StuckCheck {
 public:
  StuckCheck(BiasCheck how, std::optional<BiasGoal> tuned_to) : how_(how), tuned_to_(std::move(tuned_to)) {}

  /// Whether a distance of the replicate's last measurement is clearly more than the step's bias.
  [[nodiscard]] bool is_stuck(const Replicate& replicate);

 private:
  [[nodiscard]] Estimate bias_after(const Replicate& replicate, const std::string& metric, std::int64_t chains);

  BiasCheck how_;
  std::optional<BiasGoal> tuned_to_;
  std::optional<Ensemble> others_;
  bool has_no_reference_ = false;
};

}  // namespace mixula::sweeping
