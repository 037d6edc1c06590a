// The chains that the benchmarks run. workload.py describes the same ones for the comparison with JAX.
#pragma once

#include <mixula/spec.hpp>

#include <cstdint>

namespace mixula::bench {

/// The size at which the CUDA kernel is compared with the baselines, and its instructions are counted.
inline constexpr int headline_dim = 128;
inline constexpr std::int64_t headline_chains = 65536;

/// U = r^2.5 + 0.5 r^3 from the origin, with a step that is stable up to d = 10^6.
inline Spec power_mix(std::int64_t dim, std::int64_t chains, Backend backend) {
  return {.potential = {"power-mix", {{"exponents", {2.5, 3}}, {"weights", {1, 0.5}}}},
          .init = {"point"},
          .dim = dim,
          .chains = chains,
          .steps = 1,
          .step_size = 0.005,
          .backend = backend,
          .precision = Precision::float32,
          .metrics = {"r2"}};
}

}  // namespace mixula::bench
