// A rough model of how long stepping takes. It need only tell milliseconds from seconds, and it rests on no timing, so
// that the choices made from it repeat.
#pragma once

#include <mixula/schemes/chain.hpp>

#include <algorithm>

namespace mixula::backend {

/// The cost of one chain's step, in float32 multiply-adds or their equal. `potential_cost` is a Functor's.
inline double cost_of_step(Index dim, const Needs& needs, double potential_cost) {
  constexpr double noise_and_move = 20;
  return noise_and_move * needs.vectors * double(dim + 1) + potential_cost;
}

/// A cautious guess at the cost of a user's functor. One that couples its coordinates may read thousands of rows.
inline double cost_of_unknown(Index dim, bool is_coupled) { return (is_coupled ? 2000 : 20) * double(dim); }

/// What a core or a card can do.
struct Throughput {
  double rate;              ///< Units of cost a second, in float32.
  double float64_slowdown;  ///< Of that rate.
  double lanes;             ///< The threads or SIMD lanes that it takes to reach it.

  /// For chains that each keep `width` lanes busy.
  [[nodiscard]] double seconds_for(double cost_each, double chains, double width, int scalar_bytes) const {
    return cost_each * std::max(chains, lanes / width) / rate * (scalar_bytes == sizeof(double) ? float64_slowdown : 1);
  }
};

/// A billion updates a second on each core.
inline Throughput throughput_of_cores(int cores) { return {2e10 * cores, 3, 32.0 * cores}; }

/// In float64 the logarithms and sines are computed by multiply-adds too, hence more than the card's own ratio.
inline Throughput throughput_of_card(int multiprocessors, int float64_ratio) {
  return {1e11 * multiprocessors, 2.5 * float64_ratio, 256.0 * multiprocessors};
}

}  // namespace mixula::backend
