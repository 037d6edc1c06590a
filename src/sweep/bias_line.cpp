#include "sweep/bias_line.hpp"

#include <algorithm>
#include <cmath>

#include "sweep/distances.hpp"

namespace mixula::sweeping {

// The origin counts as a rough pilot, which allows for half to twice the usual order.
BiasLine::BiasLine(const BiasGoal& goal)
    : goal_(goal.bias), order_(find_distance(goal.metric)->order()), pilots_{{0, 0, 4}} {}

void BiasLine::add(double step, const Point& plateau) {
  const double root = std::pow(std::max(plateau.value, plateau.error) / goal_, 1 / order_);
  const double error = root * plateau.error / std::max(plateau.value, plateau.error) / order_;
  pilots_.push_back({step, root, 1 / (error * error)});
}

TunedStep BiasLine::solve() const {
  double weight = 0;
  double mean_step = 0;
  double mean_root = 0;
  for (const Pilot& pilot : pilots_) {
    weight += pilot.weight;
    mean_step += pilot.weight * pilot.step;
    mean_root += pilot.weight * pilot.root;
  }
  mean_step /= weight;
  mean_root /= weight;
  double spread = 0;
  double rise = 0;
  for (const Pilot& pilot : pilots_) {
    spread += pilot.weight * std::pow(pilot.step - mean_step, 2);
    rise += pilot.weight * (pilot.step - mean_step) * (pilot.root - mean_root);
  }
  // A bias that hardly grows with the step must not send it far from where the pilots were.
  const double slope = std::max(rise / spread, mean_root / mean_step / 4);
  const double step = std::clamp(mean_step + (1 - mean_root) / slope, mean_step / 2, mean_step * 2);
  return {step, std::sqrt(1 / weight + std::pow(step - mean_step, 2) / spread) / (slope * step)};
}

}  // namespace mixula::sweeping
