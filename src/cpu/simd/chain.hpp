// Chains in SIMD packs. A PackChain is a Chain in the sense of schemes/chain.hpp.
#pragma once

#include <mixula/schemes/walk.hpp>

#include "cpu/simd/noise.hpp"
#include "cpu/simd/tile.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// A tile is copied to scratch memory, one chain a lane. A row is advanced where it lies, one coordinate a lane, and
/// its per-chain values are the same in every lane. A second vector is always in scratch.
template <class T, Layout Shape, int Vectors>
class PackChain {
 public:
  using Real = Pack<T>;

  MIXULA_HD explicit PackChain(const Task& task)
      : noise_(task),
        task_(task),
        packs_(is_tile ? task.dim : task.dim / Real::lanes),
        tail_size_(is_tile ? 0 : task.dim % Real::lanes),
        position_(static_cast<T*>(is_tile ? task.scratch : task.states)),
        second_(static_cast<T*>(task.scratch) + (is_tile ? Index{task.dim} * Real::lanes : 0)) {
    if constexpr (is_tile) {
      load_tile(static_cast<const T*>(task.states), task.dim, task.rows, task.dim, position_);
      if (keeps_second()) load_tile(static_cast<const T*>(task.second), task.dim, task.rows, task.dim, second_);
    } else {
      for (int j = 0; j < Real::lanes; ++j) tail_[j] = j < tail_size_ ? position_[packs_ * Real::lanes + j] : T(0);
      if (keeps_second()) __builtin_memcpy(second_, task.second, sizeof(T) * task.dim);
    }
    sweep<Writes::position>([](Real& /*x*/, const Real& /*y*/, const Real& /*noise*/) {}, NoNoise{});
  }

  [[nodiscard]] MIXULA_HD Real squared_norm() const { return squared_norm_; }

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
        Real x = Real::load(at);
        Real y = Vectors == 2 && What != Writes::second ? clip(Real::load(beside)) : Real(0);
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

  MIXULA_HD void store() const {
    if constexpr (is_tile) {
      transpose(position_, Real::lanes, task_.dim, task_.rows, static_cast<T*>(task_.states), task_.dim);
      if (keeps_second())
        transpose(second_, Real::lanes, task_.dim, task_.rows, static_cast<T*>(task_.second), task_.dim);
    } else {
      for (int j = 0; j < tail_size_; ++j) position_[packs_ * Real::lanes + j] = tail_[j];
      if (keeps_second()) __builtin_memcpy(task_.second, second_, sizeof(T) * task_.dim);
    }
  }

 private:
  static constexpr bool is_tile = Shape == Layout::tile;

  static MIXULA_HD int min(int a, int b) { return b < a ? b : a; }
  [[nodiscard]] MIXULA_HD bool keeps_second() const { return Vectors == 2 && task_.second != nullptr; }

  Noise<T, Shape> noise_;
  Real squared_norm_;
  HWY_ALIGN T tail_[Real::lanes];
  const Task& task_;
  int packs_;
  int tail_size_;
  T* position_;
  T* second_;
  Index step_ = 0;
};

}  // namespace mixula::cpu::HWY_NAMESPACE
