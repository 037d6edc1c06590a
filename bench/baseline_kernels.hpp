// The workload's chains as one would write them by hand on cuRAND's documented API. They use no mixula code.
#pragma once

#include <cstdint>

namespace mixula::bench {

struct BaselineChains {
  float* states;  ///< chains x headline_dim, row-major, in device memory.
  std::int64_t chains;
  float step_size;
  std::uint64_t seed;
};

using Queue = void (*)(const BaselineChains& chains, std::int64_t first_step, int steps);

struct Baselines {
  Queue launch_per_step;  ///< A warp to a chain.
  Queue many_steps;       ///< One launch, with 32 coordinates a thread in registers.
};

/// The same source, built with nvcc's default maths and with --use_fast_math.
extern const Baselines default_baselines;
extern const Baselines fast_math_baselines;

}  // namespace mixula::bench
