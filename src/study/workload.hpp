// How long a piece of work would take on each back end, for backend = auto. docs/spec.md has the rule.
#pragma once

#include "backend/cost.hpp"
#include "model/problem.hpp"

namespace mixula::study {

/// For a context and a compile. Cached kernels take less, but the choice may not depend on what a cache holds.
inline constexpr double gpu_start_seconds = 1;

struct Workload {
  double chains = 0;
  double dim = 0;
  Footprint footprint{};
  double stepping_cost = 0;   ///< Of all of one chain's steps.
  double measuring_cost = 0;  ///< Of all measurements.
  double measurements = 0;
  int scalar_bytes = sizeof(float);

  /// A run that ends after `steps`, with the reference that it has to make. An unsettled precision counts as float32.
  [[nodiscard]] static Workload of_run(const model::Problem& problem, std::int64_t steps);
  /// One measurement of spec.chains rows, with no potential.
  [[nodiscard]] static Workload of_comparison(const Spec& spec, int scalar_bytes);

  /// One rank's part.
  [[nodiscard]] Workload shared_by(int ranks) const;
  [[nodiscard]] double seconds_on_cpu(int threads) const;
  /// Without the start.
  [[nodiscard]] double seconds_on_gpu(const backend::Throughput& card) const;
};

}  // namespace mixula::study
