#pragma once

#include <mixula/spec.hpp>

#include <algorithm>

#include "metrics/side.hpp"

namespace mixula::metrics {

/// What every estimator works with.
struct Context {
  backend::Device& device;
  backend::Workspace& workspace;
  const Spec& spec;
  Spread states;                           ///< The measured sample's rows of equal weight.
  const Dependence* dependence = nullptr;  ///< Between those; null where they cannot have any.
};

/// Past this, a bound that comes unasked does without the dim^3 steps that covariance matrices take.
inline constexpr Index widest_dense_bound = 128;

/// The most that measuring may add to the state and the reference.
inline double measuring_allowance(const backend::Matrix& states) {
  const auto chains = double(states.rows);
  return std::max({chains * double(states.columns) * states.scalar_bytes / 2, 32 * chains, 256e6});
}

/// The part of the allowance that may hold the reference's sorted projections from one measurement to the next.
inline constexpr Index kept_bytes = 72'000'000;

/// The part that an estimator may carve from the workspace. The rest is for the primitives' own scratch.
inline Index workspace_bytes(const Spread& states) {
  return Index(0.8 * measuring_allowance(states.usual_extents())) - kept_bytes;
}

}  // namespace mixula::metrics
