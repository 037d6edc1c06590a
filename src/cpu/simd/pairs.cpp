// Pair passes: lanes hold rows of one matrix, and the rows of the other are broadcast.
#include "backend/pair_passes.hpp"
#include "cpu/pair_tables.hpp"
#include "cpu/simd/pack_maths.hpp"
#include "cpu/simd/tile.hpp"

namespace mixula::cpu {
namespace HWY_NAMESPACE {

template <class T, int Width>
MIXULA_HD bool any_lane(const PackMask<T, Width>& mask) {  // NOLINT(*-internal-linkage): ADL must find it
  auto either = mask.part[0];
  MIXULA_UNROLL
  for (int i = 1; i < Width; ++i) either = hn::Or(either, mask.part[i]);
  return !hn::AllFalse(hn::ScalableTag<T>{}, either);
}

namespace {

/// Against four rows at a time, its sums fill half the registers.
template <class T>
using Lanes = Pack<T, default_pack_width / 2>;

/// Rows of b whose geometry is found before the pass sees any. Apart, neither loop runs out of registers.
constexpr int chunk = 16;

template <class T, class Geometry>
HWY_NOINLINE void measure_chunk(const T* tile, const T* b, int rows, int columns, Lanes<T> (*out)[Geometry::sums]) {
  using Real = Lanes<T>;
  constexpr int step = Geometry::columns_per_coordinate;
  constexpr int together = 4 / Geometry::sums;
  for (int first = 0; first < rows; first += together) {
    const T* others[together];
    Real sums[together][Geometry::sums];
    MIXULA_UNROLL
    for (int r = 0; r < together; ++r) {
      others[r] = b + Index{first + r < rows ? first + r : first} * columns;
      MIXULA_UNROLL
      for (Real& sum : sums[r]) sum = Real(0);
    }
    for (Index column = 0; column < columns; column += step) {
      Real x[step];
      MIXULA_UNROLL
      for (int k = 0; k < step; ++k) x[k] = Real::load(tile + (column + k) * Real::lanes);
      MIXULA_UNROLL
      for (int r = 0; r < together; ++r) {
        Real y[step];
        MIXULA_UNROLL
        for (int k = 0; k < step; ++k) y[k] = Real(others[r][column + k]);
        Geometry::add(sums[r], x, y);
      }
    }
    MIXULA_UNROLL
    for (int r = 0; r < together; ++r) {
      MIXULA_UNROLL
      for (int k = 0; k < Geometry::sums; ++k) sums[r][k].store(reinterpret_cast<T*>(&out[first + r][k]));
    }
  }
}

template <class Pass, class Real>
MIXULA_HD void add_pair(const Pass& pass, Real (&held)[Pass::width], const backend::Pair<Real>& pair) {
  pass.add(held, pair);
}

/// Some lane of a pack nearly always has a use for a pair, so inserting it without asking is faster.
template <class Real>
MIXULA_HD void add_pair(const backend::Nearest& /*pass*/, Real (&held)[backend::Nearest::width],
                        const backend::Pair<Real>& pair) {
  if (HWY_UNLIKELY(any_lane(pair.sums[0] == Real(0)))) {
    // The pass indexes what it is given in a loop, so it gets a copy and `held` can stay in registers.
    Real copy[backend::Nearest::width];
    MIXULA_UNROLL
    for (int slot = 0; slot < backend::Nearest::width; ++slot) copy[slot] = held[slot];
    backend::Nearest::add(copy, pair);
    MIXULA_UNROLL
    for (int slot = 0; slot < backend::Nearest::width; ++slot) held[slot] = copy[slot];
    return;
  }
  MIXULA_UNROLL
  for (int i = 0; i < Real::lanes / Real::vector_lanes; ++i) {
    auto rest = pair.sums[0].part[i];
    MIXULA_UNROLL
    for (int slot = 0; slot < backend::Nearest::count; ++slot) {
      const auto before = held[slot].part[i];
      held[slot].part[i] = hn::Min(rest, before);
      rest = hn::Max(before, rest);
    }
  }
}

/// What each lane holds after rows `first` to `end` of b.
template <class T, class Pass>
HWY_NOINLINE void take_run(const PairTask& task, const Pass pass, Index first, Index end, T (*out)[Lanes<T>::lanes]) {
  using Real = Lanes<T>;
  Real held[Pass::width];
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) held[slot] = Real(Pass::empty(slot));
  for (Index top = first; top < end; top += chunk) {
    const int rows = end - top < chunk ? int(end - top) : chunk;
    Real sums[chunk][Pass::Geometry::sums];
    measure_chunk<T, typename Pass::Geometry>(static_cast<const T*>(task.scratch),
                                              static_cast<const T*>(task.b) + top * task.columns, rows, task.columns,
                                              sums);
    const Real lags = Real::lane_numbers() + Real(task.first_row - top);
#pragma GCC unroll 1
    for (int r = 0; r < rows; ++r)
      add_pair(pass, held, backend::Pair<Real>{sums[r], Real(pass.mark(top + r)), lags - Real(r)});
  }
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) held[slot].store(out[slot]);
}

template <class T, class Pass>
void reduce_with(const PairTask& task) {
  const Pass& pass = *static_cast<const Pass*>(task.pass);
  double totals[Lanes<T>::lanes][Pass::width];
  for (int lane = 0; lane < task.rows; ++lane) {
    for (int slot = 0; slot < Pass::width; ++slot) totals[lane][slot] = Pass::empty(slot);
  }
  for (Index first = 0; first < task.b_rows; first += Pass::run) {
    T held[Pass::width][Lanes<T>::lanes];
    take_run<T>(task, pass, first, task.b_rows - first < Pass::run ? task.b_rows : first + Pass::run, held);
#pragma GCC unroll 1
    for (int lane = 0; lane < task.rows; ++lane) {
      double part[Pass::width];
      for (int slot = 0; slot < Pass::width; ++slot) part[slot] = held[slot][lane];
      Pass::merge(totals[lane], part);
    }
  }
  for (int lane = 0; lane < task.rows; ++lane) {
    pass.finish(totals[lane]);
    for (int slot = 0; slot < Pass::width; ++slot) task.out[slot * task.out_stride + lane] = totals[lane][slot];
  }
}

template <class T, class... Passes>
void reduce_with_one_of(const PairTask& task, TypeList<Passes...> /*known*/) {
  constexpr void (*reducers[])(const PairTask&) = {reduce_with<T, Passes>...};
  reducers[task.pass_index](task);
}

template <class T>
void reduce_tile(const PairTask& task) {
  constexpr int lanes = Lanes<T>::lanes;
  T* tile = static_cast<T*>(task.scratch);
  if (task.rows < lanes) __builtin_memset(tile, 0, sizeof(T) * lanes * task.columns);
  transpose(static_cast<const T*>(task.a), task.columns, task.rows, task.columns, tile, lanes);
  reduce_with_one_of<T>(task, backend::PairPassesIn<TypeList>{});
}

template <class T>
constexpr PairKernel kernel_of = {Lanes<T>::lanes, reduce_tile<T>};

}  // namespace
}  // namespace HWY_NAMESPACE

const ByPrecision<PairKernel> MIXULA_SIMD_TABLE = {HWY_NAMESPACE::kernel_of<float>, HWY_NAMESPACE::kernel_of<double>};

}  // namespace mixula::cpu
