// What the host and the step kernels agree on.
#pragma once

#include <mixula/schemes/walk.hpp>

namespace mixula::kernels {

/// Where a chain lives while it advances.
enum class Residence {
  warp,      ///< In the registers of 1 to 32 lanes of a warp.
  block,     ///< In the registers of a whole block.
  streaming  ///< In device memory, swept by one block at every step.
};

inline constexpr int warp_size = 32;

template <Residence Where>
inline constexpr int max_block_size = Where == Residence::warp ? 128 : (Where == Residence::block ? 512 : 1024);

/// Bytes of state that one lane holds. More would cost occupancy, and fewer would repeat the per-chain work.
inline constexpr int lane_state_bytes = 128;

/// An ensemble's progress. It lives on the device and advances on the stream, so a replayed graph takes new steps.
struct Ledger {
  Index step;
  Index opening_step;
  unsigned long long diverged;        ///< As of the last finished launch.
  unsigned long long tally;           ///< The running launch's count.
  unsigned long long first_diverged;  ///< The earliest step at which a chain diverged.
};

struct Chains {
  void* states;  ///< count x dim, row-major
  void* second;  ///< The same again, for a second vector that is kept or does not fit in registers.
  Index count;
  Index first_chain;
  Seed seed;
  int dim;
  int log2_lanes;  ///< A team of 2^log2_lanes lanes holds one chain.
};

struct Advance {
  WalkRules rules;
  Ledger* ledger;
  double* accepted;  ///< Steps accepted by each chain, for a scheme that may reject.
  int steps;
};

}  // namespace mixula::kernels
