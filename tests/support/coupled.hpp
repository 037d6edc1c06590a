// Coupled potentials with parameters that leave nothing to a special case.
#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <vector>

#include "support/files.hpp"

namespace mixula::test {

/// Unequal variances, and correlations that fall by `neighbours` from one coordinate to the next.
Parameter some_covariance(std::int64_t dim, double neighbours = 0.4);
std::vector<double> some_variances(std::int64_t dim);

Component some_gaussian(std::int64_t dim, bool dense);
Component some_mixture(std::int64_t dim);

/// Made-up data, with the responses `flag` and `level`, the predictors p1, p2, ... and a column of text.
Component some_regression(const Scratch& folder, const std::string& family, std::int64_t predictors, int rows = 29);

/// U = |x|^2 / 2 + stiffness sum_j (x_j - sin x_(j-1))^2
Component valley_formula();
/// The same in a header. `gradient_factor` is right at 2, and 0 leaves the gradient out.
Component valley_source(const Scratch& folder, int gradient_factor);

}  // namespace mixula::test
