// Potentials that call through pointers, so that loops are compiled per structure and not per potential.
#pragma once

#include <mixula/potentials/builtin.hpp>

#include "cpu/kernel_table.hpp"
#include "cpu/simd/pack_functions.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

template <class T, class Kind>
struct IndirectPotential : Kind {
  const PackFunctions<T>& functions;
  const void* parameters;

  [[nodiscard]] MIXULA_HD Pack<T> energy(const Pack<T>& at) const { return functions.energy(parameters, at); }
  [[nodiscard]] MIXULA_HD Pack<T> slope(const Pack<T>& r2) const { return functions.rate(parameters, r2); }
  [[nodiscard]] MIXULA_HD Pack<T> derivative(const Pack<T>& x) const { return functions.rate(parameters, x); }
};

/// Any structure, as a coupled potential.
template <class T>
struct AnyPotential : Summed {
  const PackFunctions<T>& functions;
  const void* parameters;

  template <class At>
  [[nodiscard]] HWY_NOINLINE Pack<T> evaluate(const At& at) const {
    if (functions.structure == Structure::radial) {
      return mixula::evaluate(IndirectPotential<T, Radial>{{}, functions, parameters}, at);
    }
    if (functions.structure == Structure::separable) {
      return mixula::evaluate(IndirectPotential<T, Separable>{{}, functions, parameters}, at);
    }
    return functions.evaluate[int(At::wanted)](parameters, at.space, at.x.data, at.gradient.data, at.batch);
  }
};

template <class T>
struct MaybeWhitened : Summed {
  AnyPotential<T> inner;
  const Whitening* whitening;

  template <class At>
  [[nodiscard]] HWY_NOINLINE Pack<T> evaluate(const At& at) const {
    return whitening == nullptr ? inner.evaluate(at) : Whitened<AnyPotential<T>>{{}, inner, *whitening}.evaluate(at);
  }
};

template <class T, class... Potentials>
const PackFunctions<T>& functions_of(const PotentialRef& potential, TypeList<Potentials...> /*known*/) {
  static constexpr PackFunctions<T> table[] = {pack_functions_of<T, Potentials>()...};
  return potential.functions == nullptr ? table[potential.index]
                                        : *static_cast<const PackFunctions<T>*>(potential.functions);
}

template <class T, class Use>
MIXULA_HD void with_potential(const PotentialRef& potential, const Use& use) {
  const PackFunctions<T>& functions = functions_of<T>(potential, potentials::Builtin{});
  if (Footprint{{}, functions.structure, potential.whitening != nullptr}.coupled()) {
    use(MaybeWhitened<T>{{}, {{}, functions, potential.parameters}, potential.whitening});
  } else if (functions.structure == Structure::radial) {
    use(IndirectPotential<T, Radial>{{}, functions, potential.parameters});
  } else {
    use(IndirectPotential<T, Separable>{{}, functions, potential.parameters});
  }
}

}  // namespace mixula::cpu::HWY_NAMESPACE
