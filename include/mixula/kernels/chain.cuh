// One chain as a team of lanes holds it. It is a Chain in the sense of schemes/walk.hpp.
#pragma once

#include <mixula/kernels/team.cuh>

namespace mixula::kernels {

/// Lane l has the Philox blocks l, l + lanes, ... A resident chain keeps `Slots` coordinates a lane in registers, and
/// touches device memory only when it is made and when it is stored.
template <class Number, Residence Where, int Slots>
class TeamChain {
 public:
  using Real = Number;

  __device__ explicit TeamChain(const Chains& chains) : team(chains) {
    if constexpr (resident) {
      MIXULA_UNROLL
      for (int i = 0; i < quads; ++i) held_[i] = team.load(block_of(i));
    }
    Real share = 0;
    visit<false>([&](Real& x, Real /*noise*/, bool /*exists*/) { share = fma(x, x, share); });
    squared_norm_ = team.total(share);
  }

  [[nodiscard]] __device__ Real squared_norm() const { return squared_norm_; }

  __device__ void seek(Index step) { step_ = step; }

  template <class Term>
  __device__ Real sum(const Term& term) {
    Real share = 0;
    visit<false>([&](Real& x, Real /*noise*/, bool exists) { share += exists ? term(x) : Real(0); });
    return team.total(share);
  }

  template <class Drift>
  __device__ void diffuse(Real variance, const Drift& drift) {
    Real share = 0;
    const auto move = [&](Real& x, Real noise, bool exists) {
      x = exists ? displaced(x, noise, drift(x)) : Real(0);
      share = fma(x, x, share);
    };
    visit<true>(move, variance);
    squared_norm_ = team.total(share);
  }

  __device__ void store() const {
    if constexpr (resident) {
      MIXULA_UNROLL
      for (int i = 0; i < quads; ++i) team.store(block_of(i), held_[i]);
    }
  }

  __device__ void store_diverged() const {
    const auto nan = Real(__int_as_float(0x7fc00000));
    for (int block = team.lane; block * block_coordinates < team.dim; block += team.lanes) {
      team.store(block, {{nan, nan, nan, nan}});
    }
  }

  Team<Real, Where> team;

 private:
  static constexpr bool resident = Where != Residence::streaming;
  static constexpr int quads = (Slots + block_coordinates - 1) / block_coordinates;
  static constexpr int quad_width = Slots < block_coordinates ? Slots : block_coordinates;

  [[nodiscard]] __device__ int block_of(int quad) const { return team.lane + quad * team.lanes; }

  template <bool Moves, class Visitor>
  __device__ void visit(const Visitor& visitor, Real variance = 0) {
    const auto visit_quad = [&](Quad<Real>& quad, int block, bool whole) {
      const Quad<Real> noise = Moves ? team.noise(step_, block, variance) : Quad<Real>{};
      const int remaining = team.dim - block * block_coordinates;
      MIXULA_UNROLL
      for (int i = 0; i < quad_width; ++i) visitor(quad.at[i], noise.at[i], whole || i < remaining);
    };
    if constexpr (resident) {
      // The shape is the tightest that fits, so only a lane's last quad can reach past the end.
      MIXULA_UNROLL
      for (int i = 0; i < quads; ++i) visit_quad(held_[i], block_of(i), i + 1 < quads);
    } else {
      for (int block = team.lane; block * block_coordinates < team.dim; block += team.lanes) {
        Quad<Real> quad = team.load(block);
        visit_quad(quad, block, false);
        if constexpr (Moves) team.store(block, quad);
      }
    }
  }

  Quad<Real> held_[quads];
  Real squared_norm_;
  Index step_ = 0;
};

}  // namespace mixula::kernels
