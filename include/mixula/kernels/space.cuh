// A chain's vectors as a team of lanes holds them. It is a Space in the sense of potentials/evaluation.hpp.
#pragma once

#include <mixula/kernels/team.cuh>

namespace mixula::kernels {

/// Lane l has the Philox blocks l, l + lanes, ... A resident vector keeps `Slots` coordinates a lane in registers.
template <class Number, Residence Where, int Slots, int Log2Lanes = any_width>
class TeamSpace {
 public:
  using Real = Number;
  static constexpr bool resident = is_resident(Where);
  static constexpr int quads = (Slots + block_coordinates - 1) / block_coordinates;
  static constexpr int quad_width = Slots < block_coordinates ? Slots : block_coordinates;

  struct Vector {
    Real* line;  ///< Its place in device memory, if it has one.
    Quad<Real> held[quads];
  };

  /// One of a lane's quads.
  struct Place {
    int index;  ///< Among those that the lane holds.
    int block;
    int width;  ///< Entries from here on lie past the end.

    [[nodiscard]] __device__ int coordinate(int i) const { return block * block_coordinates + i; }
  };

  template <class ChainsOrLone>
  __device__ explicit TeamSpace(const ChainsOrLone& chains) : team(chains), dim_(chains.dim) {}

  template <class Work>
  __device__ void for_each_quad(const Work& work) const {
    const auto width_of = [&](int block) { return team.dim - block * block_coordinates; };
    if constexpr (resident) {
      // The shape is the tightest that fits, so only a lane's last quad can reach past the end.
      MIXULA_UNROLL
      for (int i = 0; i < quads; ++i) {
        const int block = team.lane + i * team.lanes;
        work(Place{i, block, i + 1 < quads ? quad_width : width_of(block)});
      }
    } else {
      for (int block = team.lane; width_of(block) > 0; block += team.lanes) work(Place{0, block, width_of(block)});
    }
  }

  [[nodiscard]] __device__ Quad<Real> get(const Vector& vector, const Place& place) const {
    return resident ? vector.held[place.index] : team.load(vector.line, place.block);
  }

  __device__ void put(Vector& vector, const Place& place, const Quad<Real>& quad) const {
    if constexpr (resident) {
      vector.held[place.index] = quad;
    } else {
      team.store(vector.line, place.block, quad);
    }
  }

  [[nodiscard]] __device__ int dim() const { return dim_; }

  template <class Term>
  __device__ Real sum(const Vector& x, const Term& term) {
    Real share = 0;
    for_each_quad([&](const Place& place) {
      if (place.width <= 0) return;
      const Quad<Real> xs = get(x, place);
      MIXULA_UNROLL
      for (int i = 0; i < quad_width; ++i) {
        const Real value = term(xs.at[i], place.coordinate(i));
        share += i < place.width ? value : Real(0);
      }
    });
    return team.total(share);
  }

  __device__ Real entry(const Vector& x, int wanted) {
    return sum(x, [wanted](Real value, int j) { return j == wanted ? value : Real(0); });
  }

  template <class Value>
  __device__ void set(Vector& out, const Vector& x, const Value& value) const {
    for_each_quad([&](const Place& place) {
      Quad<Real> result{};
      if (place.width > 0) {
        const Quad<Real> xs = get(x, place);
        const Quad<Real> old = get(out, place);
        MIXULA_UNROLL
        for (int i = 0; i < quad_width; ++i) {
          const Real found = value(xs.at[i], place.coordinate(i), old.at[i]);
          result.at[i] = i < place.width ? found : Real(0);
        }
      }
      put(out, place, result);
    });
  }

  /// All teams of a warp read a row together, and the card's other warps find it in their caches.
  template <bool Adds, class Function>
  __device__ Real through(const Vector& x, const Rows& rows, const Function& link, int batch, Vector& out) {
    if constexpr (Adds) set(out, x, [](Real /*x*/, int /*j*/, Real /*old*/) { return Real(0); });
    Real total = 0;
    if (batch > 0) {
      const Real weight = Real(rows.count) / Real(batch);
#pragma unroll 2
      for (int draw = 0; draw < batch; ++draw) {
        const int i = row_picked_by(team.batch_word(step, draw), rows.count);
        total += through_row<Adds>(x, rows, i, 0, link, weight, out);
      }
      return weight * total;
    }
    // Only least squares is ever triangular. Each further band of its rows is zero in one more of a lane's quads.
    constexpr int bands = resident && __is_base_of(HalfSquare, Function) ? quads : 1;
    const int height = rows.upper_triangular ? team.lanes * block_coordinates : rows.count;
    MIXULA_UNROLL
    for (int band = 0, i = 0; band < bands; ++band) {
      const int end = band + 1 < bands ? ::min(rows.count, i + height) : rows.count;
#pragma unroll 2
      for (; i < end; ++i) total += through_row<Adds>(x, rows, i, band, link, Real(1), out);
    }
    return total;
  }

  /// Needs a team of one lane. An index that is known at compile time stays in a register.
  template <class Use>
  __device__ Real with_views(const Vector& x, Vector& out, const Use& use) const {
    View<Vector> gradient{out, dim_};
    return use(View<const Vector>{x, dim_}, gradient);
  }

  Team<Real, Where, Log2Lanes> team;
  Index step = 0;

 private:
  template <class Viewed>
  struct View {
    using Real = Number;

    Viewed& vector;
    int dim;

    [[nodiscard]] __device__ int size() const { return dim; }
    __device__ Real operator[](int j) const { return place_of(j); }
    __device__ void set(int j, Real value) { place_of(j) = value; }

    __device__ auto& place_of(int j) const {
      if constexpr (resident) {
        return vector.held[j / block_coordinates].at[j % block_coordinates];
      } else {
        return vector.line[j];
      }
    }
  };

  template <bool Adds, class Function>
  __device__ Real through_row(const Vector& x, const Rows& rows, int i, int zero_quads, const Function& link,
                              Real weight, Vector& out) {
    const auto* row = reinterpret_cast<const Quad<Real>*>(rows.matrix.row<Real>(i));
    // Past the end x is zero and `out` is never read, so any entries will do, and no load needs a branch.
    const int last_block = (dim_ - 1) / block_coordinates;
    const auto for_each_entry = [&](const auto& work) {
      for_each_quad([&](const Place& place) {
        if (place.index < zero_quads) return;
        work(place, Quad<Real>(row[place.index + 1 < quads ? place.block : ::min(place.block, last_block)]));
      });
    };
    Real share = 0;
    for_each_entry([&](const Place& place, const Quad<Real>& entries) {
      const Quad<Real> xs = get(x, place);
      MIXULA_UNROLL
      for (int k = 0; k < quad_width; ++k) share = fma(entries.at[k], k < place.width ? xs.at[k] : Real(0), share);
    });
    const Link<Real> term = link(team.total(share), rows.responses.at<Real>(0, i));
    if constexpr (Adds) {
      for_each_entry([&](const Place& place, const Quad<Real>& entries) {
        Quad<Real> sums = get(out, place);
        MIXULA_UNROLL
        for (int k = 0; k < quad_width; ++k) sums.at[k] = fma(weight * term.rate, entries.at[k], sums.at[k]);
        put(out, place, sums);
      });
    }
    return term.value;
  }

  int dim_;
};

}  // namespace mixula::kernels
