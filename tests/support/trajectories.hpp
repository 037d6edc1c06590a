#pragma once

#include <mixula/spec.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace mixula::test {

/// One of each radial or separable built-in, with parameters that leave nothing to a special case.
std::vector<Component> some_potentials();

/// Each scheme that needs no data, and the smoothed ones also with a p that needs rejection.
std::vector<Component> some_schemes();

/// Expects the same trajectories but for rounding, after `steps` steps of the spec's size.
void expect_same_to_rounding(std::span<const double> actual, std::span<const double> expected, const Spec& spec,
                             std::int64_t steps);

/// Advances an ensemble, and expects its first and last chains to follow the plain loop.
void expect_plain_trajectories(const Spec& spec, std::int64_t steps);

}  // namespace mixula::test
