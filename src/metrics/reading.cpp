#include "metrics/reading.hpp"

#include <cmath>
#include <utility>

namespace mixula::metrics {

Reading Reading::times(double factor) const {
  return {value * factor, standard_error * factor, floor * factor, method};
}

Reading Reading::root(double order) const {
  const double rooted = std::pow(value, 1 / order);
  const double error = value > 0 ? standard_error * rooted / (order * value) : standard_error;
  return {rooted, error, std::pow(floor, 1 / order), method};
}

Reading Reading::by(std::string name) const { return {value, standard_error, floor, std::move(name)}; }

Reading best_bound(const std::vector<Reading>& bounds) {
  const Reading* best = nullptr;
  for (const Reading& bound : bounds) {
    if (bound.value > bound.floor && (best == nullptr || bound.value > best->value)) best = &bound;
  }
  return best == nullptr ? bounds.front() : *best;
}

void WeightedMoments::add(double value, double weight) {
  weight_ += weight;
  const double offset = value - mean_;
  mean_ += offset * weight / weight_;
  squares_ += weight * offset * (value - mean_);
}

}  // namespace mixula::metrics
