#pragma once

#include <mixula/random/normal.hpp>

#include "cpu/kernel_table.hpp"
#include "cpu/simd/pack_maths.hpp"
#include "cpu/simd/philox.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// Normals for the packs of a tile or a row, in the order of its state.
template <class T>
class Noise {
 public:
  using Real = Pack<T>;
  /// The most packs that one call fills: 8 KB with AVX-512, which stays in the first-level cache.
  static constexpr int capacity = 32;

  MIXULA_HD Noise(Seed seed, Purpose purpose, Index first_chain, Layout layout) : philox_(seed), layout_(layout) {
    const bool tile = layout == Layout::tile;
    for (int lane = 0; lane < Real::lanes; ++lane) {
      const PhiloxBlock<Word> counter = counter_of(purpose, 0, first_chain + (tile ? lane : 0), tile ? 0 : Word(lane));
      const int slot = slot_of(lane);
      chain_words_[slot] = counter.x;
      block_words_[slot] = counter.y;
      high_words_[slot] = counter.w;
    }
  }

  /// The N(0, variance) values of `count` packs from `first` on, which is a multiple of the capacity.
  HWY_NOINLINE const T* generate(Index step, int first, int count, const Real& variance) {
    const int blocks = (count + block_coordinates - 1) / block_coordinates;
    draw_words(step, first / block_coordinates, blocks);
    const int packs = layout_ == Layout::tile ? count : blocks * block_coordinates;
    const Real held_variance = variance;
    for (T* pair = values_; pair < values_ + packs * Real::lanes; pair += 2 * Real::lanes) {
      const NormalPair<Real> normals = box_muller(Real::load(pair), Real::load(pair + Real::lanes), held_variance);
      normals.first.store(pair);
      normals.second.store(pair + Real::lanes);
    }
    if (layout_ == Layout::row) interleave(blocks);
    return values_;
  }

 private:
  using Tag = typename Real::Tag;
  static constexpr int word_lanes = int(hn::MaxLanes(WordsTag{}));
  static constexpr int words_per_vector = Real::vector_lanes / word_lanes;
  /// Philox blocks under way at once. AVX2 spills at four, and is still faster than at two.
  static constexpr int in_flight = 4;

  /// A vector of floats draws on two of words: the first has its even lanes and the second its odd ones.
  static MIXULA_HD int slot_of(int lane) {
    const int within = lane % Real::vector_lanes;
    return lane - within + within % words_per_vector * word_lanes + within / words_per_vector;
  }

  static MIXULA_HD hn::Vec<Tag> as_signed(Words even, [[maybe_unused]] Words odd) {
    if constexpr (words_per_vector == 2) {
      const hn::RebindToSigned<Tag> integers;
      const auto both = hn::OddEven(hn::BitCast(integers, hn::ShiftLeft<32>(odd)), hn::BitCast(integers, even));
      return hn::ConvertTo(Tag{}, both);
    } else {
      // Only AVX-512 converts 64-bit lanes, so the word is placed in the mantissa of 2^52 instead.
      const Words low = hn::And(even, hn::Set(WordsTag{}, 0xFFFFFFFFULL));
      const Words offset = hn::Xor(low, hn::Set(WordsTag{}, 0x4330000080000000ULL));
      return hn::Sub(hn::BitCast(Tag{}, offset), hn::Set(Tag{}, 0x1p52 + 0x1p31));
    }
  }

  MIXULA_HD void draw_words(Index step, int first_block, int blocks) {
    const WordsTag tag;
    const int stride = layout_ == Layout::tile ? 1 : Real::lanes;
    const PhiloxBlock<Word> shared = counter_of(Purpose{}, step, 0, 0);
    for (int group = 0; group < Real::lanes; group += in_flight * word_lanes) {
      for (int b = 0; b < blocks; ++b) {
        PhiloxBlock<Words> words[in_flight];
        MIXULA_UNROLL
        for (int i = 0; i < in_flight; ++i) {
          const int slot = group + i * word_lanes;
          words[i] = {hn::Load(tag, chain_words_ + slot),
                      hn::Add(hn::Load(tag, block_words_ + slot), hn::Set(tag, uint64_t(first_block + b) * stride)),
                      hn::Set(tag, shared.z), hn::Or(hn::Load(tag, high_words_ + slot), hn::Set(tag, shared.w))};
        }
        philox_(words);
        MIXULA_UNROLL
        for (int i = 0; i < in_flight; i += words_per_vector) {
          const PhiloxBlock<Words>& even = words[i];
          const PhiloxBlock<Words>& odd = words[i + words_per_vector - 1];
          T* out = values_ + b * block_coordinates * Real::lanes + group + i * word_lanes;
          hn::Store(as_signed(even.x, odd.x), Tag{}, out);
          hn::Store(as_signed(even.y, odd.y), Tag{}, out + Real::lanes);
          hn::Store(as_signed(even.z, odd.z), Tag{}, out + 2 * Real::lanes);
          hn::Store(as_signed(even.w, odd.w), Tag{}, out + 3 * Real::lanes);
        }
      }
    }
  }

  /// In a row, each lane's block belongs to four neighbouring coordinates.
  MIXULA_HD void interleave(int blocks) {
    for (int b = 0; b < blocks; ++b) {
      T* out = values_ + b * block_coordinates * Real::lanes;
      const Real x = Real::load(out);
      const Real y = Real::load(out + Real::lanes);
      const Real z = Real::load(out + 2 * Real::lanes);
      const Real w = Real::load(out + 3 * Real::lanes);
      MIXULA_UNROLL
      for (int i = 0; i < pack_width; ++i) {
        hn::StoreInterleaved4(x.part[i], y.part[i], z.part[i], w.part[i], Tag{},
                              out + i * block_coordinates * Real::vector_lanes);
      }
    }
  }

  HWY_ALIGN T values_[capacity * Real::lanes];
  HWY_ALIGN uint64_t chain_words_[Real::lanes];
  HWY_ALIGN uint64_t block_words_[Real::lanes];
  HWY_ALIGN uint64_t high_words_[Real::lanes];
  Philox philox_;
  Layout layout_;
};

}  // namespace mixula::cpu::HWY_NAMESPACE
