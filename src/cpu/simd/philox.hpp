// The SIMD twin of cuRAND's Philox4x32-10.
#pragma once

#include <mixula/random/counter.hpp>

#include "cpu/simd/pack.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// Each word lies in the low half of a 64-bit lane, and the high half is never read. A product is then its own low
/// word, and a round needs no shuffle.
using WordsTag = hn::ScalableTag<uint64_t>;
using Words = hn::Vec<WordsTag>;

class Philox {
 public:
  MIXULA_HD explicit Philox(Seed seed) {
    for (Word round = 0; round < rounds; ++round) {
      keys_[round][0] = Word(seed) + round * 0x9E3779B9U;
      keys_[round][1] = Word(seed >> 32U) + round * 0xBB67AE85U;
    }
  }

  /// Turns counters into random words. Several blocks go round by round, to fill the multiplier's pipeline.
  template <int Count>
  MIXULA_HD void operator()(PhiloxBlock<Words> (&blocks)[Count]) const {
    MIXULA_UNROLL
    for (const auto& key : keys_) {
      const Words low_key = hn::Set(WordsTag{}, key[0]);
      const Words high_key = hn::Set(WordsTag{}, key[1]);
      MIXULA_UNROLL
      for (PhiloxBlock<Words>& block : blocks) {
        const Words first = product(block.x, 0xD2511F53U);
        const Words second = product(block.z, 0xCD9E8D57U);
        block = {hn::Xor3(hn::ShiftRight<32>(second), block.y, low_key), second,
                 hn::Xor3(hn::ShiftRight<32>(first), block.w, high_key), first};
      }
    }
  }

 private:
  static constexpr Word rounds = 10;

  static MIXULA_HD Words product(Words words, Word multiplier) {
    const hn::Repartition<uint32_t, WordsTag> halves;
    return hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, multiplier));
  }

  uint64_t keys_[rounds][2];
};

}  // namespace mixula::cpu::HWY_NAMESPACE
