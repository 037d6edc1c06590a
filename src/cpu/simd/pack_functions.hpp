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

template <class T, class Given>
HWY_FLATTEN Pack<T> energy_of(const void* parameters, const Pack<T>& at) {
  return made(*static_cast<const Given*>(parameters)).energy(at);
}

template <class T, class Given>
HWY_FLATTEN Pack<T> rate_of(const void* parameters, const Pack<T>& at) {
  if constexpr (RadialPotential<typename MadeBy<Given>::Type>) {
    return slope_of(made(*static_cast<const Given*>(parameters)), at);
  } else {
    return derivative_of(made(*static_cast<const Given*>(parameters)), at);
  }
}

template <class T, class Given, Wanted What>
HWY_FLATTEN Pack<T> evaluate_tile(const void* parameters, TileSpace<T>& space, T* x, T* gradient, int batch) {
  typename TileSpace<T>::Vector in{x};
  typename TileSpace<T>::Vector out{gradient};
  const Pack<T> energy = evaluate(made(*static_cast<const Given*>(parameters)),
                                  Evaluation<What, TileSpace<T>>{space, in, out, out, batch});
  return What == Wanted::gradient ? Pack<T>(0) : energy;
}

template <class T, class Given>
constexpr PackFunctions<T> pack_functions_of() {
  using Potential = typename MadeBy<Given>::Type;
  if constexpr (CoupledPotential<Potential>) {
    return {.structure = structure_of<Potential>(),
            .evaluate = {evaluate_tile<T, Given, Wanted::energy>, evaluate_tile<T, Given, Wanted::gradient>,
                         evaluate_tile<T, Given, Wanted::both>}};
  } else {
    return {structure_of<Potential>(), energy_of<T, Given>, rate_of<T, Given>};
  }
}

}  // namespace mixula::cpu::HWY_NAMESPACE
