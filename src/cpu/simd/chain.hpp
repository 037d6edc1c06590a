// Chains in SIMD packs. A PackChain is a Chain in the sense of schemes/chain.hpp.
#pragma once

#include <mixula/schemes/walk.hpp>

#include "cpu/simd/noise.hpp"
#include "cpu/simd/space.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// A tile is copied to scratch memory, one chain a lane. A row is advanced where it lies, one coordinate a lane, and
/// its per-chain values are the same in every lane. Other vectors are always in scratch, and a coupled potential
/// always has a tile.
template <class T, Layout Shape, Footprint Holds>
class PackChain {
 public:
  using Real = Pack<T>;
  using Vector = typename TileSpace<T>::Vector;

  MIXULA_HD explicit PackChain(const Task& task)
      : noise_(task),
        task_(task),
        packs_(is_tile ? task.dim : task.dim / Real::lanes),
        tail_size_(is_tile ? 0 : task.dim % Real::lanes),
        position_(static_cast<T*>(is_tile ? task.scratch : task.states)),
        second_(static_cast<T*>(task.scratch) + (is_tile ? Index{task.dim} * Real::lanes : 0)) {
    if constexpr (is_tile) {
      load_tile(static_cast<const T*>(task.states), task.dim, task.rows, task.dim, position_);
      if constexpr (Holds.needs.keeps_second)
        load_tile(static_cast<const T*>(task.second), task.dim, task.rows, task.dim, second_);
    } else {
      for (int j = 0; j < Real::lanes; ++j) tail_[j] = j < tail_size_ ? position_[packs_ * Real::lanes + j] : T(0);
      if constexpr (Holds.needs.keeps_second) __builtin_memcpy(second_, task.second, sizeof(T) * task.dim);
    }
    if constexpr (Holds.coupled()) {
      const auto further = [&](int place) MIXULA_INLINE_LAMBDA {
        return Vector{Vector{position_}.at((Holds.needs.vectors + place) * task.dim)};
      };
      vector<Slot::position>() = {position_};
      vector<Slot::second>() = {second_};
      vector<Slot::gradient>() = further(Holds.place_of(Slot::gradient));
      vector<Slot::proposed_gradient>() = further(Holds.place_of(Slot::proposed_gradient));
      vector<Slot::spare>() = further(Holds.place_of(Slot::spare));
      space = {task.dim, task.rows, draw_batch_words, this, further(Holds.place_of(Slot::spare) + 1)};
    }
    sweep<Writes::position>([](Real& /*x*/, const Real& /*y*/, const Real& /*noise*/) {}, NoNoise{});
  }

  [[nodiscard]] MIXULA_HD Real squared_norm() const { return squared_norm_; }

  template <Slot Which>
  MIXULA_HD Vector& vector() {
    return vectors_[int(Which)];
  }

  template <Slot Which>
  [[nodiscard]] MIXULA_HD Real visited() const {
    return Real::load(vectors_[int(Which)].at(visited_));
  }

  MIXULA_HD void seek(Index step) { step_ = step; }

  [[nodiscard]] MIXULA_HD Real exponential() { return noise_.exponential(step_); }

  template <Writes What, class Visit, class Source>
  MIXULA_HD auto sweep(const Visit& visit, const Source& source) {
    constexpr bool sums = !is_void<decltype(visit(squared_norm_, squared_norm_, squared_norm_))>;
    static_assert(!sums || !writes_position<What>, "a sweep has one running sum");
    constexpr bool noisy = !__is_same(Source, NoNoise);
    const int all_packs = packs_ + (tail_size_ > 0 ? 1 : 0);
    Real total(0);
    for (int first = 0; first < all_packs; first += Noise<T, Shape>::capacity) {
      const int count = min(all_packs - first, Noise<T, Shape>::capacity);
      const T* noise = nullptr;
      if constexpr (noisy) noise = noise_.generate(source, step_, first, count);
      Real share(0);
      // What is summed or stored as a position passes through `clip`, which zeroes spare lanes.
      const auto visit_pack = [&](T* at, int pack, const auto& clip) MIXULA_INLINE_LAMBDA {
        T* beside = second_ + Index{first + pack} * Real::lanes;
        if constexpr (Holds.coupled()) visited_ = first + pack;
        Real x = Real::load(at);
        Real y = Holds.needs.vectors == 2 && What != Writes::second ? clip(Real::load(beside)) : Real(0);
        const Real z = noisy ? Real::load(noise + pack * Real::lanes) : Real(0);
        if constexpr (sums) {
          share = share + clip(visit(x, y, z));
        } else {
          visit(x, y, z);
        }
        if constexpr (writes_second<What>) y.store(beside);
        if constexpr (writes_position<What>) {
          x = clip(x);
          x.store(at);
          share = fma(x, x, share);
        }
      };
      const int whole = min(packs_ - first, count);
      for (int pack = 0; pack < whole; ++pack) {
        visit_pack(position_ + Index{first + pack} * Real::lanes, pack,
                   [](const Real& value) MIXULA_INLINE_LAMBDA { return value; });
      }
      if (!is_tile && whole < count) {
        visit_pack(tail_, whole, [this](const Real& value) MIXULA_INLINE_LAMBDA {
          return select(Real::lane_numbers() < Real(tail_size_), value, Real(0));
        });
      }
      total = total + share;
    }
    if constexpr (!is_tile) total = Real(total.sum_of_lanes());
    if constexpr (writes_position<What>) squared_norm_ = total;
    if constexpr (sums) return total;
  }

  template <Slot Which>
  MIXULA_HD void store() const {
    constexpr bool is_position = Which == Slot::position;
    if constexpr (is_tile) {
      transpose(is_position ? position_ : second_, Real::lanes, task_.dim, task_.rows,
                static_cast<T*>(is_position ? task_.states : task_.second), task_.dim);
    } else if constexpr (is_position) {
      for (int j = 0; j < tail_size_; ++j) position_[packs_ * Real::lanes + j] = tail_[j];
    } else {
      __builtin_memcpy(task_.second, second_, sizeof(T) * task_.dim);
    }
  }

  Real kept_energy{0};
  TileSpace<T> space;

 private:
  static constexpr bool is_tile = Shape == Layout::tile;

  static MIXULA_HD int min(int a, int b) { return b < a ? b : a; }

  static void draw_batch_words(void* chain, Word block, Word* words) {
    const auto& self = *static_cast<PackChain*>(chain);
    self.noise_.whole_words(counter_of(Purpose::batch, self.step_, 0, block), words);
  }

  Noise<T, Shape> noise_;
  Real squared_norm_;
  HWY_ALIGN T tail_[Real::lanes];
  const Task& task_;
  int packs_;
  int tail_size_;
  T* position_;
  T* second_;
  Vector vectors_[int(Slot::spare) + 1];
  int visited_ = 0;
  Index step_ = 0;
};

}  // namespace mixula::cpu::HWY_NAMESPACE
