#include "study/pacer.hpp"

#include <algorithm>
#include <utility>

#include "study/stopwatch.hpp"

namespace mixula::study {

Pacer::Pacer(Ensemble& ensemble, std::function<bool(std::int64_t)> goes_on, const ranks::Group& group)
    : ensemble_(&ensemble), goes_on_(std::move(goes_on)), group_(group), divergence_(ensemble.divergence()) {
  constexpr double first_updates = 1e8;
  const Spec& spec = ensemble.spec();
  set_leg(first_updates / (double(std::max<std::int64_t>(spec.chains, 64)) * double(spec.dim)));
}

void Pacer::advance_to(std::int64_t step) {
  constexpr double leg_seconds = 0.2;
  while (ensemble_->step() < step && !was_stopped_ && !all_diverged()) {
    const std::int64_t steps = std::min(leg_, step - ensemble_->step());
    const double seconds = group_.largest(seconds_for([&] {
      ensemble_->advance(steps);
      divergence_ = ensemble_->divergence();
    }));
    seconds_ += seconds;
    if (steps == leg_) set_leg(double(steps) * std::min(8.0, leg_seconds / seconds));
    was_stopped_ = group_.any(goes_on_ && !goes_on_(ensemble_->step())) && ensemble_->step() < ensemble_->spec().steps;
  }
}

// Each leg loads and stores every state, which would show in fewer steps than this.
void Pacer::set_leg(double steps) { leg_ = std::int64_t(std::max(steps, 32.0)); }

}  // namespace mixula::study
