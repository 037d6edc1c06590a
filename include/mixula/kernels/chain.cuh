// One chain as a team of lanes holds it. It is a Chain in the sense of schemes/chain.hpp.
#pragma once

#include <mixula/kernels/space.cuh>

namespace mixula::kernels {

/// A resident chain touches its device memory only when it is made and when it is stored. A vector that nothing reads
/// takes no registers.
template <class Number, Residence Where, int Slots, int Log2Lanes = any_width>
class TeamChain {
 public:
  using Real = Number;
  using Space = TeamSpace<Real, Where, Slots, Log2Lanes>;
  using Place = typename Space::Place;

  template <class ChainsOrLone>
  __device__ TeamChain(const ChainsOrLone& chains, const Footprint& footprint) : space(chains), footprint_(footprint) {
    const Index offset = space.team.row * chains.dim;
    const auto further = [&](Slot slot) {
      return static_cast<Real*>(chains.further) + footprint.place_of(slot) * chains.count * chains.dim + offset;
    };
    vector<Slot::position>() = {static_cast<Real*>(chains.states) + offset, {}};
    vector<Slot::second>() = {static_cast<Real*>(chains.second) + offset, {}};
    vector<Slot::gradient>() = {further(Slot::gradient), {}};
    vector<Slot::proposed_gradient>() = {further(Slot::proposed_gradient), {}};
    vector<Slot::spare>() = {further(Slot::spare), {}};
    load<Slot::position>();
    if (footprint.needs.keeps_second) load<Slot::second>();
    // Rounded as a sweep rounds it, so that where a launch ends changes no bit.
    Real squares = 0;
    space.for_each_quad([&](const Place& place) {
      const Quad<Real> xs = get<Slot::position>(place, true);
      MIXULA_UNROLL
      for (int i = 0; i < Space::quad_width; ++i) squares = fma(xs.at[i], xs.at[i], squares);
    });
    squared_norm_ = space.team.total(squares);
  }

  template <Slot Which>
  __device__ typename Space::Vector& vector() {
    return vectors_[int(Which)];
  }

  template <Slot Which>
  [[nodiscard]] __device__ Real visited() const {
    return Which == Slot::gradient ? visited_gradient_ : visited_proposed_gradient_;
  }

  [[nodiscard]] __device__ Real squared_norm() const { return squared_norm_; }

  __device__ void seek(Index step) { space.step = step; }

  [[nodiscard]] __device__ Real exponential() const { return space.team.exponential(space.step); }

  template <Writes What, class Visit, class Source>
  __device__ auto sweep(const Visit& visit, const Source& source) {
    constexpr bool sums = !is_void<decltype(visit(squared_norm_, squared_norm_, squared_norm_))>;
    Real squares = 0;
    Real terms = 0;
    space.for_each_quad([&](const Place& place) {
      Quad<Real> xs = get<Slot::position>(place, true);
      Quad<Real> ys = get<Slot::second>(place, footprint_.needs.vectors == 2 && What != Writes::second);
      const Quad<Real> gradients = get<Slot::gradient>(place, footprint_.coupled());
      const Quad<Real> proposed =
          get<Slot::proposed_gradient>(place, footprint_.coupled() && footprint_.needs.may_reject);
      const Quad<Real> noise = space.team.noise(source, space.step, place.block, place.width);
      MIXULA_UNROLL
      for (int i = 0; i < Space::quad_width; ++i) {
        const bool exists = i < place.width;
        visited_gradient_ = gradients.at[i];
        visited_proposed_gradient_ = proposed.at[i];
        if constexpr (sums) {
          const Real term = visit(xs.at[i], ys.at[i], noise.at[i]);
          terms += exists ? term : Real(0);
        } else {
          visit(xs.at[i], ys.at[i], noise.at[i]);
        }
        if constexpr (writes_position<What>) {
          xs.at[i] = exists ? xs.at[i] : Real(0);
          squares = fma(xs.at[i], xs.at[i], squares);
        }
      }
      if constexpr (writes_position<What>) space.put(vector<Slot::position>(), place, xs);
      if constexpr (writes_second<What>) space.put(vector<Slot::second>(), place, ys);
    });
    if constexpr (writes_position<What>) squared_norm_ = space.team.total(squares);
    if constexpr (sums) return space.team.total(terms);
  }

  template <Slot Which>
  __device__ void store() {
    if constexpr (Space::resident) {
      const auto& from = vector<Which>();
      space.for_each_quad(
          [&](const Place& place) { space.team.store(from.line, place.block, from.held[place.index]); });
    }
  }

  __device__ void store_diverged() {
    const auto nan = Real(__int_as_float(0x7fc00000));
    const auto& team = space.team;
    for (int block = team.lane; block * block_coordinates < team.dim; block += team.lanes) {
      team.store(vector<Slot::position>().line, block, {{nan, nan, nan, nan}});
    }
  }

  Space space;
  Real kept_energy = 0;

 private:
  template <Slot Which>
  __device__ void load() {
    if constexpr (Space::resident) {
      auto& to = vector<Which>();
      space.for_each_quad([&](const Place& place) { to.held[place.index] = space.team.load(to.line, place.block); });
    }
  }

  template <Slot Which>
  __device__ Quad<Real> get(const Place& place, bool is_in_use) {
    return is_in_use ? space.get(vector<Which>(), place) : Quad<Real>{};
  }

  const Footprint footprint_;
  typename Space::Vector vectors_[int(Slot::spare) + 1];
  Real squared_norm_;
  Real visited_gradient_ = 0;
  Real visited_proposed_gradient_ = 0;
};

}  // namespace mixula::kernels
