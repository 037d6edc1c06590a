// K(epsilon) from a cell's curve, or the reason why there is none.
#pragma once

#include <mixula/sweep_result.hpp>

#include <optional>
#include <string>

#include "sweep/curve.hpp"

namespace mixula::sweeping {

/// Where a curve falls through epsilon for good, between steps, and how far one standard error moves that.
struct Crossing {
  double step = 0;
  double earlier_by = 0;
  double later_by = 0;

  /// Where it would be if the curve were `errors` standard errors higher, and the step size as many of its own lower.
  [[nodiscard]] double step_at(double errors, double step_error = 0) const;
};

struct Verdict {
  StepsNeeded needed;
  Crossing crossing{};  ///< For `ok` and `at_least`; for `censored`, the last step that was above epsilon.
};

/// `curve` is the cell's, for `metric`.
[[nodiscard]] Verdict judge(const Cell& cell, const Curve& curve, const std::string& metric, double epsilon);

/// Empty unless a replicate has lost chains.
[[nodiscard]] std::string divergence_in(const Cell& cell);

/// The share of steps that were accepted, for a scheme that rejects.
[[nodiscard]] std::optional<double> acceptance_in(const Cell& cell);

/// Empty unless the chains hardly move, since their steps are rejected.
[[nodiscard]] std::string rejection_in(const Cell& cell);

/// Why a curve of the cell has not settled, and what it would take.
[[nodiscard]] std::string why_unsettled(const Cell& cell, const Curve& curve);

}  // namespace mixula::sweeping
