// What a caller's potential must supply. A fault is told once, here, and the kernels are then not instantiated.
#pragma once

#include <mixula/kernels/row.hpp>
#include <mixula/kernels/space.cuh>
#include <mixula/schemes/smoothed.hpp>

#include <type_traits>

namespace mixula::kernels {

template <class Given, class Wanted>
concept Exactly = std::is_same_v<Given, Wanted>;

template <class Potential, class At, class Real>
concept HasEnergy = requires(const Potential& potential, const At& x) {
  { potential.energy(x) } -> Exactly<Real>;
};

template <class Real>
struct GradientSink {
  MIXULA_HD void set(int /*j*/, Real /*value*/) {}
};

template <class Potential, class Real>
using Argument = std::conditional_t<GeneralPotential<Potential>, Row<Real>, Real>;

template <class Potential, class Real>
using DualArgument = std::conditional_t<GeneralPotential<Potential>, DualView<Row<Real>>, Dual<Real>>;

template <class Potential, class Real>
MIXULA_HD constexpr bool has_gradient(const Potential* potential = nullptr, Real x = 0) {
  if constexpr (RadialPotential<Potential> && requires { potential->slope(x); }) {
    return Exactly<decltype(potential->slope(x)), Real>;
  } else if constexpr (SeparablePotential<Potential> && requires { potential->derivative(x); }) {
    return Exactly<decltype(potential->derivative(x)), Real>;
  } else if constexpr (GeneralPotential<Potential> &&
                       requires(Row<Real> row, GradientSink<Real> sink) { potential->gradient(row, sink); }) {
    return true;
  } else {
    return HasEnergy<Potential, DualArgument<Potential, Real>, Dual<Real>>;
  }
}

/// Never runs. The maths is __host__ __device__, where nvcc only warns of a member that lacks __device__, and then
/// drops the call. From here it is an error.
template <class Potential, class At, class Real = typename At::Real>
__global__ void call_on_device(const Potential potential, const Argument<Potential, Real> x, const At at,
                               GradientSink<Real> sink) {
  if constexpr (requires { potential.energy(x); }) static_cast<void>(potential.energy(x));
  if constexpr (requires { potential.slope(x); }) static_cast<void>(potential.slope(x));
  if constexpr (requires { potential.derivative(x); }) static_cast<void>(potential.derivative(x));
  if constexpr (requires { potential.gradient(x, sink); }) potential.gradient(x, sink);
  if constexpr (requires { potential.evaluate(at); }) static_cast<void>(potential.evaluate(at));
}

template <class Potential, class Real, class Scheme>
MIXULA_HD constexpr bool checked_potential() {
  using At = Evaluation<Wanted::both, TeamSpace<Real, Residence::warp, block_coordinates>>;
  constexpr bool has_structure =
      RadialPotential<Potential> || SeparablePotential<Potential> || CoupledPotential<Potential>;
  constexpr bool is_plain = std::is_trivially_copyable_v<Potential>;
  static_assert(has_structure, "mixula: a potential derives from mixula::Radial, Separable, Summed, Linear or General");
  static_assert(is_plain, "mixula: a potential is copied to the device, so it may hold pointers but not containers");
  if constexpr (!has_structure || !is_plain) {
    return false;
  } else if constexpr (structure_of<Potential>() == Structure::summed) {
    constexpr bool evaluates = requires(const Potential& potential, const At& at) { potential.evaluate(at); };
    static_assert(evaluates, "mixula: a Summed or Linear potential needs the template 'Real evaluate(at) const'");
    static_cast<void>(&call_on_device<Potential, At>);
    return evaluates;
  } else {
    constexpr bool energy_alone = std::is_same_v<Scheme, schemes::ZerothOrder>;
    constexpr bool gradient = energy_alone || has_gradient<Potential, Real>();
    constexpr bool energy =
        !(energy_alone || Scheme::needs.may_reject) || HasEnergy<Potential, Argument<Potential, Real>, Real>;
    static_assert(gradient || !RadialPotential<Potential>,
                  "mixula: a Radial potential needs 'Real slope(Real r2) const', or 'energy(r2)' as a template");
    static_assert(gradient || !SeparablePotential<Potential>,
                  "mixula: a Separable potential needs 'Real derivative(Real x) const', or 'energy(x)' as a template");
    static_assert(gradient || !GeneralPotential<Potential>,
                  "mixula: a General potential needs the template 'gradient(x, g) const', or 'energy(x) const'");
    static_assert(energy || !gradient,
                  "mixula: this scheme reads energies, so the potential needs 'Real energy(x) const'");
    static_cast<void>(&call_on_device<Potential, At>);
    return gradient && energy;
  }
}

}  // namespace mixula::kernels
