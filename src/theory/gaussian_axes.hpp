#pragma once

#include <vector>

#include "model/problem.hpp"

namespace mixula::theory {

/// Principal axes of a Gaussian target that are alike in every way.
struct Axis {
  double count;
  double variance;
  double mean;
  double start_mean;
};

/// Empty for any other potential.
[[nodiscard]] std::vector<Axis> gaussian_axes(const model::Problem& problem);

}  // namespace mixula::theory
