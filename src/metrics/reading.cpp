#include "metrics/reading.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixula::metrics {

Reading Reading::times(double factor) const {
  return {value * factor, standard_error * factor, floor * factor, method, kind, is_capped};
}

Reading Reading::less_noise(double noise) const {
  return std::isnan(noise)
             ? *this
             : Reading{std::max(value - noise, 0.0), standard_error, floor - noise, method, kind, is_capped};
}

Reading Reading::root(double order) const {
  const double rooted = std::pow(value, 1 / order);
  const double at_zero = std::pow(standard_error, 1 / order);
  const double error = value > 0 ? std::min(standard_error * rooted / (order * value), at_zero) : at_zero;
  return {rooted, error, std::pow(floor, 1 / order), method, kind, is_capped};
}

Reading Reading::by(std::string name) const { return {value, standard_error, floor, std::move(name), kind, is_capped}; }

Reading best_bound(const Readings& bounds) {
  const auto margin = [](const Reading& bound) {
    return bound.value - (std::isfinite(bound.standard_error) ? bound.standard_error : 0);
  };
  const Reading* best = nullptr;
  for (const Reading& bound : bounds) {
    const bool is_resolved = !std::isnan(bound.value) && !(bound.value <= bound.floor);
    if (is_resolved && (best == nullptr || margin(bound) > margin(*best))) best = &bound;
  }
  if (best != nullptr) return *best;
  const auto first = std::ranges::find_if(bounds, [](const Reading& bound) { return !std::isnan(bound.value); });
  return first == bounds.end() ? bounds.front() : *first;
}

Reading best_bound(const std::vector<Bound>& bounds, double risk) {
  Readings readings;
  readings.reserve(bounds.size());
  for (const Bound& bound : bounds) readings.push_back(bound(risk / double(bounds.size())));
  return best_bound(readings);
}

}  // namespace mixula::metrics
