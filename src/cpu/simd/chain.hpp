// Chains in SIMD packs. A PackChain is a Chain in the sense of schemes/walk.hpp.
#pragma once

#include <mixula/schemes/walk.hpp>

#include "cpu/simd/noise.hpp"
#include "cpu/simd/tile.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// A tile is copied to scratch memory, one chain a lane. A row is advanced where it lies, one coordinate a lane, and
/// its per-chain values are the same in every lane.
template <class T, Layout Shape>
class PackChain {
 public:
  using Real = Pack<T>;

  MIXULA_HD explicit PackChain(const Task& task)
      : noise_(task),
        task_(task),
        packs_(is_tile ? task.dim : task.dim / Real::lanes),
        tail_size_(is_tile ? 0 : task.dim % Real::lanes),
        state_(static_cast<T*>(is_tile ? task.scratch : task.states)) {
    if constexpr (is_tile) {
      load_tile(static_cast<const T*>(task.states), task.dim, task.rows, task.dim, state_);
    } else {
      for (int j = 0; j < Real::lanes; ++j) tail_[j] = j < tail_size_ ? state_[packs_ * Real::lanes + j] : T(0);
    }
    squared_norm_ = sweep<false>([](T* at, const T* /*noise*/, const Real& share, auto /*clip*/) {
      const Real x = Real::load(at);
      return fma(x, x, share);
    });
  }

  [[nodiscard]] MIXULA_HD Real squared_norm() const { return squared_norm_; }

  MIXULA_HD void seek(Index step) { step_ = step; }

  template <class Term>
  MIXULA_HD Real sum(const Term& term) {
    return sweep<false>(
        [&](T* at, const T* /*noise*/, const Real& share, auto clip) { return share + clip(term(Real::load(at))); });
  }

  template <class Drift>
  MIXULA_HD void diffuse(T variance, const Drift& drift) {
    const auto move = [&](T* at, const T* noise, const Real& share, auto clip) {
      const Real x = Real::load(at);
      const Real pull = drift(x);
      const Real moved = clip(displaced(x, Real::load(noise), pull));
      moved.store(at);
      return fma(moved, moved, share);
    };
    squared_norm_ = sweep<true>(move, variance);
  }

  MIXULA_HD void store() const {
    if constexpr (is_tile) {
      transpose(state_, Real::lanes, task_.dim, task_.rows, static_cast<T*>(task_.states), task_.dim);
    } else {
      for (int j = 0; j < tail_size_; ++j) state_[packs_ * Real::lanes + j] = tail_[j];
    }
  }

 private:
  static constexpr bool is_tile = Shape == Layout::tile;

  /// Folds `visit` over the packs. It must pass what it adds or stores through `clip`, which zeroes spare lanes.
  template <bool Noisy, class Visit>
  MIXULA_HD Real sweep(const Visit& visit, T variance = 0) {
    const int all_packs = packs_ + (tail_size_ > 0 ? 1 : 0);
    Real total(0);
    for (int first = 0; first < all_packs; first += Noise<T, Shape>::capacity) {
      const int count = min(all_packs - first, Noise<T, Shape>::capacity);
      const T* noise = Noisy ? noise_.generate(step_, first, count, variance) : nullptr;
      const int whole = min(packs_ - first, count);
      T* state = state_ + Index{first} * Real::lanes;
      Real share(0);
      for (int p = 0; p < whole; ++p, state += Real::lanes, noise += Noisy ? Real::lanes : 0) {
        share = visit(state, noise, share, [](const Real& value) { return value; });
      }
      if (!is_tile && whole < count) {
        share = visit(tail_, noise, share, [this](const Real& value) {
          return select(Real::lane_numbers() < Real(tail_size_), value, Real(0));
        });
      }
      total = total + share;
    }
    return is_tile ? total : Real(total.sum_of_lanes());
  }

  static MIXULA_HD int min(int a, int b) { return b < a ? b : a; }

  Noise<T, Shape> noise_;
  Real squared_norm_;
  HWY_ALIGN T tail_[Real::lanes];
  const Task& task_;
  int packs_;
  int tail_size_;
  T* state_;
  Index step_ = 0;
};

}  // namespace mixula::cpu::HWY_NAMESPACE
