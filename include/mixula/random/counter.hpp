// Where each random word comes from: Philox4x32-10 keyed by the seed, at a counter that names the word's use.
#pragma once

#include <mixula/maths/base.hpp>

namespace mixula {

/// Every use of random bits. Two purposes never share a counter.
enum class Purpose : Word {
  step,
  start,
  start_radius,
  reference,
  reference_radius,
  directions,
  smoothing,
  accept,
  velocity,
  batch,
  probe
};

inline constexpr Index max_steps = Index{1} << 44;
inline constexpr Index max_chains = Index{1} << 40;
/// Tries that a rejection sampler has counters for.
inline constexpr Word max_attempts = 256;
/// One Philox block serves this many consecutive coordinates.
inline constexpr int block_coordinates = 4;

template <class Words>
struct PhiloxBlock {
  Words x;
  Words y;
  Words z;
  Words w;
};

/// Philox multiplies x and z first. With the coordinate block in y, all blocks of a chain and step share four of
/// their twenty products.
MIXULA_HD PhiloxBlock<Word> counter_of(Purpose purpose, Index step, Index chain, Word block, Word attempt = 0) {
  const Word high = Word(step >> 32) | (Word(chain >> 32) << 12U) | (Word(purpose) << 20U) | (attempt << 24U);
  return {Word(chain), block, Word(step), high};
}

}  // namespace mixula
