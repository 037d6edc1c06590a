// One chain as a team of lanes holds it. It is a Chain in the sense of schemes/chain.hpp.
#pragma once

#include <mixula/kernels/team.cuh>

namespace mixula::kernels {

/// Lane l has the Philox blocks l, l + lanes, ... A resident chain keeps `Slots` coordinates a lane in registers, and
/// touches device memory only when it is made and when it is stored.
template <class Number, Residence Where, int Slots, int Vectors = 1, bool KeepsSecond = false>
class TeamChain {
 public:
  using Real = Number;

  __device__ explicit TeamChain(const Chains& chains) : team(chains) {
    Real share = 0;
    for_each_quad([&](Quad<Real>& x, Quad<Real>& y, int block, bool /*whole*/) {
      x = team.load(0, block);
      y = KeepsSecond && resident ? team.load(1, block) : Quad<Real>{};
      MIXULA_UNROLL
      for (int i = 0; i < quad_width; ++i) share = fma(x.at[i], x.at[i], share);
    });
    squared_norm_ = team.total(share);
  }

  [[nodiscard]] __device__ Real squared_norm() const { return squared_norm_; }

  __device__ void seek(Index step) { step_ = step; }

  [[nodiscard]] __device__ Real exponential() const { return team.exponential(step_); }

  template <Writes What, class Visit, class Source>
  __device__ auto sweep(const Visit& visit, const Source& source) {
    constexpr bool sums = !is_void<decltype(visit(squared_norm_, squared_norm_, squared_norm_))>;
    Real squares = 0;
    Real terms = 0;
    for_each_quad([&](Quad<Real>& xs, Quad<Real>& ys, int block, bool whole) {
      if constexpr (!resident) {
        xs = team.load(0, block);
        ys = Vectors == 2 && What != Writes::second ? team.load(1, block) : Quad<Real>{};
      }
      const int remaining = team.dim - block * block_coordinates;
      const Quad<Real> noise = team.noise(source, step_, block, whole ? quad_width : remaining);
      MIXULA_UNROLL
      for (int i = 0; i < quad_width; ++i) {
        const bool exists = whole || i < remaining;
        Real x = xs.at[i];
        Real y = ys.at[i];
        if constexpr (sums) {
          const Real term = visit(x, y, noise.at[i]);
          terms += exists ? term : Real(0);
        } else {
          visit(x, y, noise.at[i]);
        }
        if constexpr (writes_second<What>) ys.at[i] = y;
        if constexpr (writes_position<What>) {
          xs.at[i] = exists ? x : Real(0);
          squares = fma(xs.at[i], xs.at[i], squares);
        }
      }
      if constexpr (!resident && writes_position<What>) team.store(0, block, xs);
      if constexpr (!resident && writes_second<What>) team.store(1, block, ys);
    });
    if constexpr (writes_position<What>) squared_norm_ = team.total(squares);
    if constexpr (sums) return team.total(terms);
  }

  __device__ void store() {
    if constexpr (resident) {
      for_each_quad([&](const Quad<Real>& x, const Quad<Real>& y, int block, bool /*whole*/) {
        team.store(0, block, x);
        if constexpr (KeepsSecond) team.store(1, block, y);
      });
    }
  }

  __device__ void store_diverged() const {
    const auto nan = Real(__int_as_float(0x7fc00000));
    for (int block = team.lane; block * block_coordinates < team.dim; block += team.lanes) {
      team.store(0, block, {{nan, nan, nan, nan}});
    }
  }

  Team<Real, Where> team;

 private:
  static constexpr bool resident = Where != Residence::streaming;
  static constexpr int quads = (Slots + block_coordinates - 1) / block_coordinates;
  static constexpr int quad_width = Slots < block_coordinates ? Slots : block_coordinates;

  /// A streaming chain passes all of its quads through the same registers.
  template <class Work>
  __device__ void for_each_quad(const Work& work) {
    if constexpr (resident) {
      // The shape is the tightest that fits, so only a lane's last quad can reach past the end.
      MIXULA_UNROLL
      for (int i = 0; i < quads; ++i) work(position_[i], second_[i], team.lane + i * team.lanes, i + 1 < quads);
    } else {
      for (int block = team.lane; block * block_coordinates < team.dim; block += team.lanes) {
        work(position_[0], second_[0], block, false);
      }
    }
  }

  Quad<Real> position_[quads];
  Quad<Real> second_[quads];
  Real squared_norm_;
  Index step_ = 0;
};

}  // namespace mixula::kernels
