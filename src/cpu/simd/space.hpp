// The vectors of a tile, which have one pack a coordinate. It is a Space in the sense of potentials/evaluation.hpp.
#pragma once

#include <mixula/potentials/evaluation.hpp>
#include <mixula/random/counter.hpp>

#include "cpu/simd/pack_maths.hpp"
#include "cpu/simd/tile.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// out_l = sum_k weights[k along + l across] packs_k
template <class T>
struct Combination {
  const T* packs;
  int size;
  const T* weights;
  Index along;
  Index across;
  bool adds;
  T* out;
};

/// `Count` values of l from `first` on, whose sums stay in registers, for `Width` vectors from a lane on.
template <int Count, int Width, class T>
MIXULA_HD void combine_packs(const Combination<T>& task, int first, int lane) {
  using Real = Pack<T, Width>;
  constexpr Index stride = Pack<T>::lanes;
  const T* packs = task.packs + lane;
  const T* weights = task.weights + first * task.across;
  T* out = task.out + first * stride + lane;
  Real sums[Count];
  MIXULA_UNROLL
  for (int l = 0; l < Count; ++l) sums[l] = task.adds ? Real::load(out + l * stride) : Real(0);
  for (const T* end = packs + task.size * stride; packs < end; packs += stride, weights += task.along) {
    typename Real::Vector factors[Count];
    MIXULA_UNROLL
    for (int l = 0; l < Count; ++l) factors[l] = hn::Set(typename Real::Tag{}, weights[l * task.across]);
    MIXULA_UNROLL
    for (int i = 0; i < Width; ++i) {
      const auto vector = hn::LoadU(typename Real::Tag{}, packs + i * Real::vector_lanes);
      MIXULA_UNROLL
      for (int l = 0; l < Count; ++l) sums[l].part[i] = hn::MulAdd(vector, factors[l], sums[l].part[i]);
    }
  }
  MIXULA_UNROLL
  for (int l = 0; l < Count; ++l) sums[l].store(out + l * stride);
}

template <int Together, int Width, class T>
HWY_NOINLINE void combine_lanes(const Combination<T>& task, int count, int lane) {
  int first = 0;
  for (; first + Together <= count; first += Together) combine_packs<Together, Width>(task, first, lane);
  for (; first < count; ++first) combine_packs<1, Width>(task, first, lane);
}

/// A matrix of `count` rows times a tile. A chain's sums are the same whichever way it is done.
template <class T>
MIXULA_HD void combine(const Combination<T>& task, int count, int chains) {
  // Three packs of sums leave just the registers that their factors need.
  if (2 * chains > Pack<T>::lanes) return combine_lanes<3, default_pack_width>(task, count, 0);
  if (!task.adds) __builtin_memset(task.out, 0, sizeof(Pack<T>) * count);
  for (int lane = 0; lane < chains; lane += Pack<T>::vector_lanes) combine_lanes<8, 1>(task, count, lane);
}

template <class T>
struct TileSpace {
  using Real = Pack<T>;
  static constexpr int lanes = Real::lanes;

  struct Vector {
    T* data;

    [[nodiscard]] MIXULA_HD T* at(int j) const { return data + Index{j} * lanes; }
  };

  int size;
  int chains;  ///< The lanes in use. Costly work on the others is left out, and gives zeros.
  /// For batches: writes each lane's four random words of a block, word by word.
  void (*draw_words)(void* chain, Word block, Word* words);
  void* chain;
  Vector picked;  ///< Room for a padded row in each lane.

  [[nodiscard]] MIXULA_HD int dim() const { return size; }
  [[nodiscard]] MIXULA_HD Real entry(const Vector& x, int j) const { return Real::load(x.at(j)); }

  template <class Term>
  [[nodiscard]] MIXULA_HD Real sum(Vector x, const Term& term) const {
    Real total(0);
    for (int j = 0, end = size; j < end; ++j) total = total + term(entry(x, j), j);
    return total;
  }

  template <class Value>
  MIXULA_HD void set(Vector out, Vector x, const Value& value) const {
    for (int j = 0, end = size; j < end; ++j) value(entry(x, j), j, entry(out, j)).store(out.at(j));
  }

  /// A band of rows at a time, so that its products with the tile stay in the first-level cache.
  template <bool Adds, class Function>
  MIXULA_HD Real through(Vector x, const Rows& rows, const Function& link, int batch, Vector out) const {
    if constexpr (Adds) {
      if (batch > 0) return through_batch(x, rows, link, batch, out);
    }
    const int band = rows.upper_triangular ? 12 : 24;
    HWY_ALIGN T products[24 * lanes];
    Real total(0);
    for (int top = 0; top < rows.count; top += band) {
      const int count = rows.count - top < band ? rows.count - top : band;
      const int left = rows.upper_triangular ? top : 0;
      const T* corner = rows.matrix.row<T>(top) + left;
      combine<T>({x.at(left), size - left, corner, 1, rows.matrix.stride, false, products}, count, chains);
      Real share(0);
      for (int i = 0; i < count; ++i) {
        // Were it const, g++ would copy it through memory in pieces, and stall.
        Link<Real> term = link(Real::load(products + i * lanes), rows.responses.at<Real>(0, top + i));
        share = share + term.value;
        if constexpr (Adds) term.rate.store(products + i * lanes);
      }
      total = total + share;
      if constexpr (Adds)
        combine<T>({products, count, corner, rows.matrix.stride, 1, top > 0, out.at(left)}, size - left, chains);
    }
    return total;
  }

  /// A formula has many live values, and wide packs would multiply its compile time, so it takes one vector at a time.
  template <class Use>
  [[nodiscard]] MIXULA_HD Real with_views(Vector x, Vector out, const Use& use) const {
    HWY_ALIGN T values[lanes];
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; lane += View::Real::lanes) {
      View gradient{{out.data + lane}, size};
      if (lane < chains) {
        use(View{{x.data + lane}, size}, gradient).store(values + lane);
        continue;
      }
      const typename View::Real zero(0);
      for (int j = 0; j < size; ++j) gradient.set(j, zero);
      zero.store(values + lane);
    }
    return Real::load(values);
  }

 private:
  struct View {
    using Real = Pack<T, 1>;

    Vector vector;
    int dim;

    [[nodiscard]] MIXULA_HD int size() const { return dim; }
    MIXULA_HD Real operator[](int j) const { return Real::load(vector.at(j)); }
    MIXULA_HD void set(int j, const Real& value) const { value.store(vector.at(j)); }
  };

  /// Moves the row that each lane's word picks into that lane, and returns the responses.
  HWY_NOINLINE Real pick(const Rows& rows, const Word* words) const {
    constexpr int side = 16 / sizeof(T);
    HWY_ALIGN T responses[lanes];
    for (int lane = 0; lane < lanes; lane += side) {
      const T* lines[side];
      MIXULA_UNROLL
      for (int k = 0; k < side; ++k) {
        const int i = row_picked_by(words[lane + k], rows.count);
        lines[k] = rows.matrix.row<T>(i);
        responses[lane + k] = rows.responses.row<T>(0)[i];
      }
      T* to = picked.data + lane;
      for (int j = 0, end = size; j < end; j += side, to += side * lanes) {
        transpose_square([&](int k) MIXULA_INLINE_LAMBDA { return lines[k] + j; }, to, lanes);
      }
    }
    return Real::load(responses);
  }

  template <class Function>
  [[nodiscard]] HWY_NOINLINE Real through_batch(Vector x, const Rows& rows, const Function& link, int batch,
                                                Vector out) const {
    Word words[block_coordinates * lanes];
    const Real weight(T(rows.count) / T(batch));
    Real total(0);
    __builtin_memset(out.data, 0, sizeof(Real) * size);
    for (int draw = 0; draw < batch; ++draw) {
      if (draw % block_coordinates == 0) draw_words(chain, Word(draw / block_coordinates), words);
      const Real response = pick(rows, words + draw % block_coordinates * lanes);
      Link<Real> term =
          link(sum(x, [&](Real at, int j) MIXULA_INLINE_LAMBDA { return at * entry(picked, j); }), response);
      const Real rate = weight * term.rate;
      total = total + term.value;
      set(out, picked, [&](Real a, int /*j*/, Real g) MIXULA_INLINE_LAMBDA { return fma(rate, a, g); });
    }
    return weight * total;
  }
};

}  // namespace mixula::cpu::HWY_NAMESPACE
