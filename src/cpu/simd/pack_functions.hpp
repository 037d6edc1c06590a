// A potential's code for packs, behind function pointers. A built-in's is compiled ahead, and a user's at run time.
#pragma once

#include "cpu/simd/space.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

template <class T>
struct PackFunctions {
  using OfPack = Pack<T> (*)(const void* parameters, const Pack<T>&);
  using OfTile = Pack<T> (*)(const void* parameters, TileSpace<T>&, T* x, T* gradient, int batch);

  Structure structure;  ///< First, where the host reads it.
  OfPack energy = nullptr;
  OfPack rate = nullptr;    ///< The slope of a radial potential, the derivative of a separable one.
  OfTile evaluate[3] = {};  ///< Of a coupled potential, for each value of Wanted.
};

template <class T, class Potential>
HWY_FLATTEN Pack<T> energy_of(const void* parameters, const Pack<T>& at) {
  return static_cast<const Potential*>(parameters)->energy(at);
}

template <class T, class Potential>
HWY_FLATTEN Pack<T> rate_of(const void* parameters, const Pack<T>& at) {
  if constexpr (RadialPotential<Potential>) {
    return slope_of(*static_cast<const Potential*>(parameters), at);
  } else {
    return derivative_of(*static_cast<const Potential*>(parameters), at);
  }
}

template <class T, class Potential, Wanted What>
HWY_FLATTEN Pack<T> evaluate_tile(const void* parameters, TileSpace<T>& space, T* x, T* gradient, int batch) {
  typename TileSpace<T>::Vector in{x};
  typename TileSpace<T>::Vector out{gradient};
  const Pack<T> energy =
      evaluate(*static_cast<const Potential*>(parameters), Evaluation<What, TileSpace<T>>{space, in, out, out, batch});
  return What == Wanted::gradient ? Pack<T>(0) : energy;
}

template <class T, class Potential>
constexpr PackFunctions<T> pack_functions_of() {
  if constexpr (CoupledPotential<Potential>) {
    return {.structure = structure_of<Potential>(),
            .evaluate = {evaluate_tile<T, Potential, Wanted::energy>, evaluate_tile<T, Potential, Wanted::gradient>,
                         evaluate_tile<T, Potential, Wanted::both>}};
  } else {
    return {structure_of<Potential>(), energy_of<T, Potential>, rate_of<T, Potential>};
  }
}

}  // namespace mixula::cpu::HWY_NAMESPACE
