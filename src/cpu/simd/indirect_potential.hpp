// A built-in potential behind function pointers, so that loops are compiled per structure and not per potential.
#pragma once

#include <mixula/potentials/builtin.hpp>

#include "cpu/kernel_table.hpp"
#include "cpu/simd/pack_maths.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

template <class T>
struct PackFunctions {
  using Function = Pack<T> (*)(const void* parameters, const Pack<T>&);
  bool radial;
  Function energy;
  Function rate;  ///< The slope of a radial potential, the derivative of a separable one.
};

template <class T, class Potential>
Pack<T> energy_of(const void* parameters, const Pack<T>& at) {
  return static_cast<const Potential*>(parameters)->energy(at);
}

template <class T, class Potential>
Pack<T> rate_of(const void* parameters, const Pack<T>& at) {
  if constexpr (RadialPotential<Potential>) {
    return static_cast<const Potential*>(parameters)->slope(at);
  } else {
    return static_cast<const Potential*>(parameters)->derivative(at);
  }
}

template <class T, class Structure>
struct IndirectPotential : Structure {
  const PackFunctions<T>& functions;
  const void* parameters;

  [[nodiscard]] MIXULA_HD Pack<T> energy(const Pack<T>& at) const { return functions.energy(parameters, at); }
  [[nodiscard]] MIXULA_HD Pack<T> slope(const Pack<T>& r2) const { return functions.rate(parameters, r2); }
  [[nodiscard]] MIXULA_HD Pack<T> derivative(const Pack<T>& x) const { return functions.rate(parameters, x); }
};

template <class T, class Use, class... Potentials>
MIXULA_HD void with_potential(const PotentialRef& potential, TypeList<Potentials...> /*known*/, const Use& use) {
  static constexpr PackFunctions<T> table[] = {
      {RadialPotential<Potentials>, energy_of<T, Potentials>, rate_of<T, Potentials>}...};
  const PackFunctions<T>& functions = table[potential.index];
  if (functions.radial) {
    use(IndirectPotential<T, Radial>{{}, functions, potential.parameters});
  } else {
    use(IndirectPotential<T, Separable>{{}, functions, potential.parameters});
  }
}

}  // namespace mixula::cpu::HWY_NAMESPACE
