#pragma once

#include <vector>

#include "sweep/curve.hpp"
#include "sweep/step_tuning.hpp"

namespace mixula::sweeping {

/// Pools the plateaus of pilots whose steps lie about the one that is sought. The root of the bias that its order gives
/// is nearly proportional to the step, and its noise does not depend on its size, so a line is fitted to that.
class BiasLine {
 public:
  explicit BiasLine(const BiasGoal& goal);

  void add(double step, const Point& plateau);
  /// Where the line meets the goal. It needs one plateau at least.
  [[nodiscard]] TunedStep solve() const;

 private:
  struct Pilot {
    double step;
    double root;  ///< In units of the goal's.
    double weight;
  };

  double goal_;
  double order_;
  std::vector<Pilot> pilots_;
};

}  // namespace mixula::sweeping
