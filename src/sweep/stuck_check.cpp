#include "sweep/stuck_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sweep/distances.hpp"
#include "sweep/reference_start.hpp"

namespace mixula::sweeping {
namespace {

/// Exact draws can be the start itself, which keeps the symmetry that the replicate's estimates may rest on.
std::optional<Ensemble> started_at_reference(Spec spec, BiasCheck how) {
  if (how == BiasCheck::from_target) spec.init = {"target"};
  Ensemble ensemble(spec);
  if (how == BiasCheck::from_reference && move_to_reference(ensemble) == 0) return std::nullopt;
  return ensemble;
}

}  // namespace

Estimate StuckCheck::bias_after(const Replicate& replicate, const std::string& metric, std::int64_t chains) {
  if (how_ == BiasCheck::is_zero) return {.value = 0};
  if (has_no_reference_) return {};
  if (!others_ || others_->spec().chains < chains) {
    Spec spec = replicate.spec;
    spec.chains = chains;
    spec.seed += 1;
    spec.superchain_size = 1;
    others_.reset();
    others_ = started_at_reference(std::move(spec), how_);
  }
  has_no_reference_ = !others_;
  if (!others_) return {};
  others_->advance(replicate.measurements.back().step - others_->step());
  return others_->measure({metric}).front();
}

bool StuckCheck::is_stuck(const Replicate& replicate) {
  if (how_ == BiasCheck::none || replicate.spec.init.name == "target") return false;
  const std::vector<Estimate>& estimates = replicate.measurements.back().estimates;
  const auto has_its_bias = [&](const Estimate& own) {
    return tuned_to_ && own.metric == tuned_to_->metric && own.kind == Kind::exact && own.value &&
           *own.value < tuned_to_->bias + 3 * own.standard_error.value_or(0);
  };
  if (std::ranges::any_of(estimates, has_its_bias)) return false;
  const std::int64_t all = replicate.spec.chains;
  return std::ranges::any_of(estimates, [&](const Estimate& own) {
    const Distance* distance = find_distance(own.metric);
    if (distance == nullptr || !own.value || !own.floor) return false;
    const auto unresolved = [&](std::int64_t chains) {
      return 3 * *own.floor * std::pow(double(all) / double(chains), distance->order() / 2);
    };
    const double error = own.standard_error.value_or(0);
    if (*own.value < std::max(unresolved(all), 5 * error)) return false;
    // The nearer the level is to the floor, the more chains it takes to tell it from none.
    std::int64_t chains = how_ == BiasCheck::is_zero ? all : std::max(all / 8, std::min<std::int64_t>(all, 512));
    while (chains < all && unresolved(chains) > *own.value / 2) chains = std::min(2 * chains, all);
    const Estimate bias = bias_after(replicate, own.metric, chains);
    const double noise = std::hypot(error, bias.standard_error.value_or(0));
    return bias.value && *own.value > 1.25 * *bias.value + std::max(5 * noise, unresolved(chains));
  });
}

}  // namespace mixula::sweeping
