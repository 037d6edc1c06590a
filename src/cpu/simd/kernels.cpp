// Compiled once per instruction set; MIXULA_SIMD_TABLE names the table that this copy defines.
#include <mixula/schemes/builtin.hpp>

#include "cpu/simd/chain.hpp"
#include "cpu/simd/indirect_potential.hpp"

namespace mixula::cpu {
namespace HWY_NAMESPACE {
namespace {

static_assert(Pack<float>::lanes <= max_lanes);

template <class T>
void store_per_chain(const Pack<T>& values, int rows, double* out) {
  T lanes[Pack<T>::lanes];
  values.store(lanes);
  for (int row = 0; row < rows; ++row) out[row] = lanes[row];
}

template <class T, Layout Shape, Footprint Holds, class Use>
HWY_NOINLINE HWY_FLATTEN void with_chain_as(const Task& task, const Use& use) {
  PackChain<T, Shape, Holds> chain(task);
  use(chain);
}

template <class T, Footprint Holds, class Use>
void with_chain(const Task& task, const Use& use) {
  if (Holds.coupled() || task.layout == Layout::tile) {
    with_chain_as<T, Layout::tile, Holds>(task, use);
  } else if constexpr (!Holds.coupled()) {
    with_chain_as<T, Layout::row, Holds>(task, use);
  }
}

template <class Use, class... Schemes>
void with_scheme(const WalkOrder& order, TypeList<Schemes...> /*known*/, const Use& use) {
  ((order.scheme == index_in<Schemes, TypeList<Schemes...>> ? use(*static_cast<const Schemes*>(order.scheme_parameters))
                                                            : void()),
   ...);
}

template <class T>
void walk_task(const Task& task, const PotentialRef& reference, const WalkOrder& order, double* sound_states,
               double* accepted) {
  with_potential<T>(reference, [&]<class Potential>(const Potential& potential) {
    with_scheme(order, schemes::Builtin{}, [&]<class Scheme>(const Scheme& scheme) {
      if constexpr (CoupledPotential<Potential> || !Scheme::needs.samples_rows) {
        with_chain<T, Footprint{Scheme::needs, structure_of<Potential>()}>(task, [&](auto& chain) {
          const auto counts = walk(scheme, potential, chain, order.rules, order.first_step, order.steps, order.fresh);
          store_per_chain(counts.sound_states, task.rows, sound_states);
          if constexpr (Scheme::needs.may_reject) store_per_chain(counts.accepted, task.rows, accepted);
          chain.template store<Slot::position>();
          if constexpr (Scheme::needs.keeps_second) chain.template store<Slot::second>();
        });
      }
    });
  });
}

template <class T>
void inspect_task(const Task& task, const PotentialRef& reference, double* energies) {
  with_potential<T>(reference, [&]<class Potential>(const Potential& potential) {
    with_chain<T, Footprint{{.vectors = 2}, structure_of<Potential>()}>(task, [&](auto& chain) {
      store_per_chain(inspect(potential, chain, task.second != nullptr), task.rows, energies);
      if (task.second != nullptr) chain.template store<Slot::second>();
    });
  });
}

template <class T>
void add_normals_task(const Task& task) {
  with_chain<T, Footprint{}>(task, [&](auto& chain) {
    const auto add = [](Pack<T>& x, const Pack<T>& /*y*/, const Pack<T>& z) { x = x + z; };
    chain.template sweep<Writes::position>(add, Normals<T>{1, task.purpose});
    chain.template store<Slot::position>();
  });
}

/// Adds one slab of columns to `Count` neighbouring directions, whose sums stay in registers.
template <class T, int Count>
void project_slab(const Task& task, const Projection& projection, int direction, int column, int columns) {
  using Real = Pack<T>;
  const T* weights = static_cast<const T*>(projection.directions) + Index{direction} * task.dim + column;
  Real sums[Count];
  for (Real& sum : sums) sum = Real(0);
  for (int j = 0; j < columns; ++j) {
    const Real x = Real::load(static_cast<const T*>(task.scratch) + j * Real::lanes);
    MIXULA_UNROLL
    for (int l = 0; l < Count; ++l) sums[l] = fma(x, Real(weights[Index{l} * task.dim + j]), sums[l]);
  }
  MIXULA_UNROLL
  for (int l = 0; l < Count; ++l) {
    T* out = static_cast<T*>(projection.out) + (direction + l) * projection.out_stride;
    if (task.rows == Real::lanes) {
      (column == 0 ? sums[l] : sums[l] + Real::load(out)).store(out);
      continue;
    }
    T lanes[Real::lanes];
    sums[l].store(lanes);
    for (int row = 0; row < task.rows; ++row) out[row] = column == 0 ? lanes[row] : out[row] + lanes[row];
  }
}

template <class T>
void project_task(const Task& task, const Projection& projection) {
  constexpr int together = 2;
  for (int column = 0; column < task.dim; column += projection_columns) {
    const int columns = task.dim - column < projection_columns ? task.dim - column : projection_columns;
    T* tile = static_cast<T*>(task.scratch);
    load_tile(static_cast<const T*>(task.states) + column, task.dim, task.rows, columns, tile);
    for (int j = 0; j < columns; ++j, tile += Pack<T>::lanes) {
      (Pack<T>::load(tile) - Pack<T>(projection.centre[column + j])).store(tile);
    }
    int direction = 0;
    for (; direction + together <= projection.count; direction += together) {
      project_slab<T, together>(task, projection, direction, column, columns);
    }
    for (; direction < projection.count; ++direction) project_slab<T, 1>(task, projection, direction, column, columns);
  }
}

template <class T>
constexpr Kernels kernels_of = {Pack<T>::lanes, walk_task<T>, inspect_task<T>, add_normals_task<T>, project_task<T>};

}  // namespace
}  // namespace HWY_NAMESPACE

const KernelTable MIXULA_SIMD_TABLE = {HWY_NAMESPACE::kernels_of<float>, HWY_NAMESPACE::kernels_of<double>};

}  // namespace mixula::cpu
