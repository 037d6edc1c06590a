// K(epsilon) from a cell's curve, or the reason why there is none.
#pragma once

#include <mixula/sweep_result.hpp>

#include <string>

#include "sweep/curve.hpp"

namespace mixula::sweeping {

/// Where a curve falls through epsilon for good, between steps, and how far one standard error moves that.
struct Crossing {
  double step = 0;
  double earlier_by = 0;
  double later_by = 0;

  /// K if the curve were `errors` standard errors higher.
  [[nodiscard]] double steps_at(double errors) const;
};

struct Verdict {
  StepsNeeded needed;
  Crossing crossing{};  ///< For the status `ok`; for `censored`, the last step that was above epsilon.
};

/// `curve` is the cell's, for `metric`.
[[nodiscard]] Verdict judge(const Cell& cell, const Curve& curve, const std::string& metric, double epsilon);

/// Empty unless a replicate has lost chains.
[[nodiscard]] std::string divergence_in(const Cell& cell);

/// The steps that a curve which has not settled is likely to need for it, in words.
[[nodiscard]] std::string budget_advice(const Curve& curve);

}  // namespace mixula::sweeping
