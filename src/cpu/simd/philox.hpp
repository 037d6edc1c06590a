// The SIMD twin of cuRAND's Philox4x32-10.
#pragma once

#include <mixula/random/counter.hpp>

#include "cpu/simd/pack.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// Each word lies in the low half of a 64-bit lane, and the high half is never read. A product is then its own low
/// word, and a round needs no shuffle.
using WordsTag = hn::ScalableTag<uint64_t>;
using Words = hn::Vec<WordsTag>;

MIXULA_HD Words spread(uint64_t word) { return hn::Set(WordsTag{}, word); }

class Philox {
 public:
  MIXULA_HD explicit Philox(Seed seed) {
    for (int round = 0; round < rounds; ++round) {
      keys_[round][0] = Word(seed) + Word(round) * 0x9E3779B9U;
      keys_[round][1] = Word(seed >> 32U) + Word(round) * 0xBB67AE85U;
    }
  }

  /// Turns counters into random words. Several blocks go round by round, to fill the multiplier's pipeline.
  template <int Count>
  MIXULA_HD void operator()(PhiloxBlock<Words> (&blocks)[Count], int first_round = 0) const {
    MIXULA_UNROLL
    for (int round = first_round; round < rounds; ++round) {
      const Words low_key = spread(keys_[round][0]);
      const Words high_key = spread(keys_[round][1]);
      MIXULA_UNROLL
      for (PhiloxBlock<Words>& block : blocks) {
        const Words first = product(block.x, x_multiplier);
        const Words second = product(block.z, z_multiplier);
        block = {hn::Xor3(high(second), block.y, low_key), second, hn::Xor3(high(first), block.w, high_key), first};
      }
    }
  }

  /// What the first three rounds make of a counter, apart from its y. With one y and one z for all lanes, finishing
  /// them takes one vector product where they have six.
  [[nodiscard]] MIXULA_HD PhiloxBlock<Words> prefix(Words x, Word z, Words w) const {
    const Words first = product(x, x_multiplier);
    const Words second = product(hn::Xor3(high(first), w, spread(keys_[0][1])), z_multiplier);
    const Words third =
        product(hn::Xor(high(second), spread((uint64_t{z} * z_multiplier) ^ keys_[1][0])), x_multiplier);
    return {first, hn::Xor(second, spread(keys_[2][0])), high(third), third};
  }

  /// The same words as operator() gives for the counters that the prefixes stand for.
  template <int Count>
  MIXULA_HD void finish(const PhiloxBlock<Words> (&prefixes)[Count], Word y, Word z,
                        PhiloxBlock<Words> (&blocks)[Count]) const {
    const uint64_t common = uint64_t{x_multiplier} * Word((uint64_t{z_multiplier} * z >> 32U) ^ y ^ keys_[0][0]);
    const Words into_product = spread((common >> 32U) ^ keys_[1][1]);
    const Words into_z = spread(common ^ keys_[2][1]);
    MIXULA_UNROLL
    for (int i = 0; i < Count; ++i) {
      const Words second = product(hn::Xor(prefixes[i].x, into_product), z_multiplier);
      blocks[i] = {hn::Xor(high(second), prefixes[i].y), second, hn::Xor(prefixes[i].z, into_z), prefixes[i].w};
    }
    (*this)(blocks, 3);
  }

 private:
  static constexpr int rounds = 10;
  static constexpr Word x_multiplier = 0xD2511F53U;
  static constexpr Word z_multiplier = 0xCD9E8D57U;

  static MIXULA_HD Words high(Words products) { return hn::ShiftRight<32>(products); }

  static MIXULA_HD Words product(Words words, Word multiplier) {
    const hn::Repartition<uint32_t, WordsTag> halves;
    return hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, multiplier));
  }

  uint64_t keys_[rounds][2];
};

}  // namespace mixula::cpu::HWY_NAMESPACE
