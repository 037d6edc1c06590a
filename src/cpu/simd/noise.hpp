#pragma once

#include <mixula/random/generalised.hpp>

#include "cpu/kernel_table.hpp"
#include "cpu/simd/pack_maths.hpp"
#include "cpu/simd/philox.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// Noise for the packs of a tile or a row, in the order of its state.
template <class T, Layout Shape>
class Noise {
 public:
  using Real = Pack<T>;
  /// The most packs that one call fills: 16 KB with AVX-512, which stays in the first-level cache.
  static constexpr int capacity = 32;

  MIXULA_HD explicit Noise(const Task& task) : philox_(task.seed), row_size_(task.dim) {
    for (int lane = 0; lane < Real::lanes; ++lane) {
      const PhiloxBlock<Word> counter =
          counter_of(Purpose{}, 0, task.first_chain + (tile ? lane : 0), tile ? 0 : Word(lane));
      const int slot = slot_of(lane);
      chain_words_[slot] = counter.x;
      block_words_[slot] = counter.y;
      high_words_[slot] = counter.w;
    }
  }

  /// The values of `count` packs from `first` on, which is a multiple of the capacity.
  HWY_NOINLINE const T* generate(const Normals<T>& source, Index from_step, int first, int count) {
    const Index step = from_step + source.steps_ahead;
    if constexpr (tile) {
      const PhiloxBlock<Word> counter = counter_of(source.purpose, step, 0, Word(first / block_coordinates));
      const int packs = (count + 1) / 2 * 2;
      for (int lane = 0; lane < Real::lanes; lane += Strip::lanes) draw_tile_words(counter, lane, packs);
      transform(values_ + packs * Real::lanes, source.variance);
    } else {
      fill_row(counter_of(source.purpose, step, 0, Word(first) * Real::lanes / block_coordinates), count,
               source.variance);
    }
    return values_;
  }

  /// A strip tries again until its last lane succeeds, and each lane keeps its first success.
  HWY_NOINLINE const T* generate(const GeneralisedNormals<T>& source, Index step, int first, int count) {
    for (int at = 0; at < count * Real::lanes; at += Strip::lanes) {
      const auto coordinate = Word(tile ? first + at / Real::lanes : first * Real::lanes + at);
      Attempt<Strip> kept{Strip(0), Strip(1)};
      for (Word tries = 0; kept.rejected.sum_of_lanes() > 0 && tries < max_attempts; ++tries) {
        const auto words = strip_words(counter_of(Purpose::smoothing, step, 0, coordinate, tries), at % Real::lanes);
        const Attempt<Strip> next = attempt_generalised_normal(words.x, words.y, words.z, words.w, source.p);
        kept = {select(kept.rejected > Strip(0), next.value, kept.value), kept.rejected * next.rejected};
      }
      (Strip(source.scale) * kept.value).store(values_ + at);
    }
    return values_;
  }

  HWY_NOINLINE Real exponential(Index step) {
    for (int lane = 0; lane < (tile ? Real::lanes : Strip::lanes); lane += Strip::lanes) {
      exponential_of(strip_words(counter_of(Purpose::accept, step, 0, 0), lane).x).store(values_ + lane);
    }
    return tile ? Real::load(values_) : Real(values_[0]);
  }

  /// Each lane's four words as they are: all the first words, then all the second, and so on.
  HWY_NOINLINE void whole_words(PhiloxBlock<Word> counter, Word* out) const {  // NOLINT(*-non-const-parameter)
    for (int lane = 0; lane < Real::lanes; lane += Strip::lanes) {
      Blocks blocks;
      draw_blocks(counter, lane, blocks);
      HWY_ALIGN uint64_t words[block_coordinates][Strip::lanes];
      for (int i = 0; i < word_vectors; ++i) {
        const Words parts[] = {blocks[i].x, blocks[i].y, blocks[i].z, blocks[i].w};
        for (int k = 0; k < block_coordinates; ++k) hn::Store(parts[k], WordsTag{}, words[k] + i * word_lanes);
      }
      for (int k = 0; k < block_coordinates; ++k) {
        for (int i = 0; i < Strip::lanes; ++i) out[k * Real::lanes + lane + i] = Word(words[k][slot_of(i)]);
      }
    }
  }

 private:
  /// Noise has more live values than a gradient, and is made this many vectors at a time.
  static constexpr int strip_width = 4;
  using Strip = Pack<T, strip_width>;
  using Tag = typename Real::Tag;
  static constexpr bool tile = Shape == Layout::tile;
  /// The distance between the words of one Philox block, until a row is interleaved.
  static constexpr int word_stride = tile ? Real::lanes : Strip::lanes;
  static constexpr int word_lanes = int(hn::MaxLanes(WordsTag{}));
  static constexpr int words_per_vector = Real::vector_lanes / word_lanes;
  static constexpr int word_vectors = strip_width * words_per_vector;
  using Blocks = PhiloxBlock<Words>[word_vectors];

  /// A vector of floats draws on two of words: the first has its even lanes and the second its odd ones.
  static MIXULA_HD int slot_of(int lane) {
    const int within = lane % Real::vector_lanes;
    return lane - within + within % words_per_vector * word_lanes + within / words_per_vector;
  }

  static MIXULA_HD hn::Vec<Tag> as_signed(Words even, [[maybe_unused]] Words odd) {
    if constexpr (words_per_vector == 2) {
      const hn::RebindToSigned<Tag> integers;
      const auto both = hn::OddEven(hn::DupEven(hn::BitCast(integers, odd)), hn::BitCast(integers, even));
      return hn::ConvertTo(Tag{}, both);
    } else {
      // Only AVX-512 converts 64-bit lanes, so the word is placed in the mantissa of 2^52 instead.
      const Words offset = hn::Xor(hn::And(even, spread(0xFFFFFFFFULL)), spread(0x4330000080000000ULL));
      return hn::Sub(hn::BitCast(Tag{}, offset), hn::Set(Tag{}, 0x1p52 + 0x1p31));
    }
  }

  /// Stores the first 2 Pairs words of each lane's block.
  template <int Pairs, int Count>
  static MIXULA_HD void store_words(const PhiloxBlock<Words> (&blocks)[Count], T* out) {
    MIXULA_UNROLL
    for (int i = 0; i < Count; i += words_per_vector, out += Real::vector_lanes) {
      const PhiloxBlock<Words>& even = blocks[i];
      const PhiloxBlock<Words>& odd = blocks[i + words_per_vector - 1];
      hn::Store(as_signed(even.x, odd.x), Tag{}, out);
      hn::Store(as_signed(even.y, odd.y), Tag{}, out + word_stride);
      if constexpr (Pairs == 2) {
        hn::Store(as_signed(even.z, odd.z), Tag{}, out + 2 * word_stride);
        hn::Store(as_signed(even.w, odd.w), Tag{}, out + 3 * word_stride);
      }
    }
  }

  static MIXULA_HD Words load_words(const uint64_t* words, int vector) {
    return hn::Load(WordsTag{}, words + Index{vector} * word_lanes);
  }

  MIXULA_HD void draw_tile_words(PhiloxBlock<Word> counter, int lane, int packs) {
    Blocks prefixes;
    MIXULA_UNROLL
    for (int i = 0; i < word_vectors; ++i) {
      const Words high = hn::Or(load_words(high_words_ + lane, i), spread(counter.w));
      prefixes[i] = philox_.prefix(load_words(chain_words_ + lane, i), counter.z, high);
    }
    T* out = values_ + lane;
    for (; packs >= block_coordinates; packs -= block_coordinates, out += block_coordinates * word_stride) {
      Blocks blocks;
      philox_.finish(prefixes, counter.y++, counter.z, blocks);
      store_words<2>(blocks, out);
    }
    if (packs > 0) {
      Blocks blocks;
      philox_.finish(prefixes, counter.y, counter.z, blocks);
      store_words<1>(blocks, out);
    }
  }

  /// A tile's lanes from `lane` on differ in their chain. A row's count up from the counter's block.
  template <int Count>
  MIXULA_HD void draw_blocks(PhiloxBlock<Word> counter, int lane, PhiloxBlock<Words> (&blocks)[Count]) const {
    MIXULA_UNROLL
    for (int i = 0; i < Count; ++i) {
      blocks[i] = {tile ? load_words(chain_words_ + lane, i) : spread(chain_words_[0]),
                   tile ? spread(counter.y) : hn::Add(load_words(block_words_, i), spread(counter.y)),
                   spread(counter.z),
                   hn::Or(tile ? load_words(high_words_ + lane, i) : spread(high_words_[0]), spread(counter.w))};
    }
    philox_(blocks);
  }

  [[nodiscard]] MIXULA_HD PhiloxBlock<Strip> strip_words(PhiloxBlock<Word> counter, int lane) const {
    Blocks blocks;
    draw_blocks(counter, lane, blocks);
    HWY_ALIGN T words[block_coordinates * word_stride];
    store_words<2>(blocks, words);
    return {Strip::load(words), Strip::load(words + word_stride), Strip::load(words + 2 * word_stride),
            Strip::load(words + 3 * word_stride)};
  }

  /// Whole strips, and then single vectors for a short rest, so that one more coordinate never costs much more.
  MIXULA_HD void fill_row(PhiloxBlock<Word> counter, int count, T variance) {
    constexpr int strip_values = block_coordinates * Strip::lanes;
    const int rest = row_size_ - int(counter.y) * block_coordinates;
    const T* end = values_ + (rest < count * Real::lanes ? rest : count * Real::lanes);
    T* out = values_;
    for (; end - out > strip_values / 2; out += strip_values, counter.y += Strip::lanes) {
      Blocks blocks;
      draw_blocks(counter, 0, blocks);
      store_words<2>(blocks, out);
    }
    transform(out, variance);
    interleave(out);
    for (; out < end; out += block_coordinates * Real::vector_lanes, counter.y += Real::vector_lanes) {
      fill_from_one_vector(counter, variance, out);
    }
    // The spare lanes of the last pack are read too.
    for (; out < values_ + count * Real::lanes; out += Real::vector_lanes) hn::Store(hn::Zero(Tag{}), Tag{}, out);
  }

  MIXULA_HD void fill_from_one_vector(PhiloxBlock<Word> counter, T variance, T* out) const {
    using Single = Pack<T, 1>;
    PhiloxBlock<Words> blocks[words_per_vector];
    draw_blocks(counter, 0, blocks);
    HWY_ALIGN T words[block_coordinates * word_stride];
    store_words<2>(blocks, words);
    const auto word = [&](int k) MIXULA_INLINE_LAMBDA { return Single::load(words + k * word_stride); };
    const NormalPair<Single> low = box_muller(word(0), word(1), Single(variance));
    const NormalPair<Single> high = box_muller(word(2), word(3), Single(variance));
    hn::StoreInterleaved4(low.first.part[0], low.second.part[0], high.first.part[0], high.second.part[0], Tag{}, out);
  }

  MIXULA_HD void transform(const T* end, T variance) {
    for (T* pair = values_; pair < end; pair += 2 * word_stride) {
#pragma GCC unroll 1
      for (T* at = pair; at < pair + word_stride; at += Strip::lanes) {
        const NormalPair<Strip> normals = box_muller(Strip::load(at), Strip::load(at + word_stride), Strip(variance));
        normals.first.store(at);
        normals.second.store(at + word_stride);
      }
    }
  }

  /// In a row, each lane's block belongs to four neighbouring coordinates.
  MIXULA_HD void interleave(const T* end) {
    for (T* out = values_; out < end; out += block_coordinates * word_stride) {
      const Strip x = Strip::load(out);
      const Strip y = Strip::load(out + word_stride);
      const Strip z = Strip::load(out + 2 * word_stride);
      const Strip w = Strip::load(out + 3 * word_stride);
      MIXULA_UNROLL
      for (int i = 0; i < strip_width; ++i) {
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
  int row_size_;
};

}  // namespace mixula::cpu::HWY_NAMESPACE
