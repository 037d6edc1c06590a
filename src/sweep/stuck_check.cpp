#include "sweep/stuck_check.hpp"

#include <algorithm>
#include <cmath>

#include "sweep/distances.hpp"

namespace mixula::sweeping {
namespace {

std::int64_t few_of(std::int64_t chains) { return std::max(chains / 8, std::min<std::int64_t>(chains, 512)); }

}  // namespace

Estimate StuckCheck::bias_after(const Replicate& replicate, const std::string& metric) {
  if (how_ == BiasCheck::is_zero) return {.value = 0};
  if (!from_target_) {
    Spec spec = replicate.spec;
    spec.init = {"target"};
    spec.chains = few_of(spec.chains);
    spec.seed += 1;
    spec.auto_step_size = false;
    spec.superchain_size = 1;
    from_target_.emplace(spec);
  }
  from_target_->advance(replicate.measurements.back().step - from_target_->step());
  return from_target_->measure({metric}).front();
}

bool StuckCheck::is_stuck(const Replicate& replicate) {
  if (how_ == BiasCheck::none || replicate.spec.init.name == "target") return false;
  const double fewer =
      how_ == BiasCheck::is_zero ? 1 : double(replicate.spec.chains) / double(few_of(replicate.spec.chains));
  return std::ranges::any_of(replicate.measurements.back().estimates, [&](const Estimate& own) {
    const Distance* distance = find_distance(own.metric);
    if (distance == nullptr || !own.value || !own.floor) return false;
    const double unresolved = 3 * *own.floor * std::pow(fewer, distance->order() / 2);
    if (*own.value < unresolved) return false;
    const Estimate bias = bias_after(replicate, own.metric);
    const double noise = std::hypot(own.standard_error.value_or(0), bias.standard_error.value_or(0));
    return bias.value && *own.value > 1.25 * *bias.value + std::max(5 * noise, unresolved);
  });
}

}  // namespace mixula::sweeping
