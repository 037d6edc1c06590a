#include "model/covariance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "input/host_memory.hpp"

namespace mixula::model {

Dense read_covariance(const Parameters& parameters, const std::string& name, Index& dim) {
  const Parameter& given = parameters.numbers(name);
  const auto size = Index(given.values.size());
  if (given.columns == 0) {
    if (size > 1) parameters.imply_dim(name, size, dim);
    parameters.require(std::ranges::min(given.values) > 0, name, "variances must be positive");
    return {1, size, given.values};
  }
  parameters.require(size == given.columns * given.columns, name, "must be square");
  parameters.imply_dim(name, given.columns, dim);
  constexpr double working_copies = 12;
  require_host_memory(working_copies * 8 * double(size), fmt::format("factorising a {0} x {0} {1}", dim, name),
                      "give a list of variances, or lower dim");
  Dense covariance{dim, dim, given.values};
  for (Index i = 0; i < dim; ++i) {
    for (Index j = 0; j < i; ++j) {
      // Printed to a few digits, the two halves may differ in the last.
      if (std::abs(covariance(i, j) - covariance(j, i)) > 1e-5 * std::sqrt(covariance(i, i) * covariance(j, j))) {
        parameters.require(false, name, fmt::format("must be symmetric, but [{0}][{1}] and [{1}][{0}] differ", i, j));
      }
      covariance(i, j) = covariance(j, i) = (covariance(i, j) + covariance(j, i)) / 2;
    }
  }
  parameters.require(inverse(covariance).has_value(), name, "must be positive definite");
  return covariance;
}

}  // namespace mixula::model
