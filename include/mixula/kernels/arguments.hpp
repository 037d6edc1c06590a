// What the host and the step kernels agree on.
#pragma once

#include <mixula/potentials/whitened.hpp>
#include <mixula/schemes/walk.hpp>

namespace mixula::kernels {

/// Where a chain lives while it advances.
enum class Residence {
  warp,       ///< In the registers of 1 to 32 lanes of a warp.
  block,      ///< In the registers of one or more blocks.
  streaming,  ///< In device memory, swept by several blocks at every step.
  thread      ///< In device memory, swept by one thread.
};

inline constexpr int warp_size = 32;

template <Residence Where>
inline constexpr int max_block_size = Where == Residence::warp || Where == Residence::thread ? 128 : 512;

/// A team that is wider than the largest block spans blocks of this size. Two fit on a multiprocessor, so one can work
/// while the other waits for its team.
inline constexpr int spanning_block_size = 256;

/// In place of a team's width, for a kernel that serves every width.
inline constexpr int any_width = -1;

MIXULA_HD constexpr bool is_resident(Residence where) { return where == Residence::warp || where == Residence::block; }

/// The most coordinates that one lane holds in registers. More would cost occupancy, and fewer would repeat the
/// per-chain work, of which a coupled potential has more.
MIXULA_HD constexpr int most_slots(int scalar_bytes, const Footprint& footprint) {
  if (footprint.structure == Structure::general) return 32;
  const int bytes = footprint.coupled() ? 256 : 128;
  const int slots = bytes / scalar_bytes / (footprint.needs.vectors + footprint.further_vectors());
  return slots - slots % block_coordinates;
}

/// An ensemble's progress. It lives on the device and advances on the stream, so a replayed graph takes new steps.
struct Ledger {
  Index step;
  Index opening_step;
  unsigned long long diverged;        ///< As of the last finished launch.
  unsigned long long tally;           ///< The running launch's count.
  unsigned long long first_diverged;  ///< The earliest step at which a chain diverged.
};

/// A word of a block's share of a sum, and the sum's number. One access moves both, so it needs no fence.
using Letter = unsigned long long;
inline constexpr int letters_per_block = 4;  ///< Two turns of a double.

struct Chains {
  void* states;   ///< count x dim, row-major
  void* second;   ///< The same again, for a second vector that is kept or does not fit in registers.
  void* further;  ///< The same again for each vector from the gradient on, if they do not fit in registers.
  Index count;
  Index first_chain;
  Seed seed;
  int dim;
  int log2_lanes;  ///< A team of 2^log2_lanes lanes holds one chain.
  /// Teams that span blocks must all be on the card at once, so they are launched in waves, each with cleared letters.
  Index first_row = 0;
  Letter* letters = nullptr;
};

struct Advance {
  WalkRules rules;
  Ledger* ledger;
  double* accepted;  ///< Steps accepted by each chain, for a scheme that may reject.
  int steps;
  Whitening whitening;
};

}  // namespace mixula::kernels
