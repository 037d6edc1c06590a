#pragma once

#include <mixula/theory.hpp>

#include "theory/reduction.hpp"

namespace mixula::theory {

using Figures = std::vector<Figure>;

/// The log of the target's mean of exp(tilt(|x|)) over one copy, however far out that has its mass. May be infinite.
[[nodiscard]] double log_mean_of_exp(const Reduction& reduction, const Function& tilt);

// By quadrature, of a radial or separable target.
[[nodiscard]] Figures target_figures(const Reduction& reduction);
[[nodiscard]] Figures poincare_figures(const Reduction& reduction, const Assumptions& assumed);
[[nodiscard]] Figures start_figures(const Reduction& reduction);
[[nodiscard]] Figures step_figures(const model::Problem& problem);

// The paper's lemmas, from the constants. Each is empty unless its hypotheses hold.
[[nodiscard]] Figures convexity_bounds(const Assumptions& assumed);
[[nodiscard]] Figures smoothing_bounds(const model::Problem& problem, const Assumptions& assumed);
[[nodiscard]] Figures moment_bounds(const model::Problem& problem, const Assumptions& assumed);

}  // namespace mixula::theory
