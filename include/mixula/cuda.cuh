// Fused Langevin steps for a potential of your own, on chains in your own device memory. Needs nvcc and C++20.
#pragma once

#include <mixula/error.hpp>
#include <mixula/kernels/advance.cuh>
#include <mixula/kernels/launcher.hpp>
#include <mixula/potentials/builtin.hpp>
#include <mixula/schemes/builtin.hpp>

namespace mixula {

/// Advances chains x dim row-major states of type Real, with the same kernels and noise as an Ensemble. Move-only.
template <class Real, class Scheme = schemes::Ula>
class Stepper {
 public:
  /// Throws InputError on a bad option.
  Stepper(const ChainOptions& options, cudaStream_t stream, const Scheme& scheme = {})
      : scheme_(scheme), launcher_(options, sizeof(Real), Scheme::needs, stream) {}

  /// Queues the steps and returns. The step number lives on the device, so each replay of a captured call takes new
  /// steps. `Potential` derives from Radial or Separable.
  template <class Potential>
  void advance_async(Real* states, const Potential& potential, std::int64_t steps, cudaStream_t stream) {
    static_assert(RadialPotential<Potential> || SeparablePotential<Potential>,
                  "a potential derives from mixula::Radial or mixula::Separable");
    launcher_.advance(kernel_for<Potential>(), states, &potential, &scheme_, steps, stream);
  }

  /// Waits for the stream.
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const { return launcher_.divergence(stream); }

 private:
  using Residence = kernels::Residence;

  template <class Potential, Residence Where, int Slots>
  static const void* address() {
    return reinterpret_cast<const void*>(kernels::advance_kernel<Real, Where, Slots, Potential, Scheme>);
  }

  template <class Potential, int Slots = kernels::lane_state_bytes / int(sizeof(Real)) / Scheme::needs.vectors>
  const void* kernel_for() const {
    const kernels::Shape& shape = launcher_.shape();
    if constexpr (Slots == 0) {
      return shape.residence == Residence::streaming ? address<Potential, Residence::streaming, 4>()
                                                     : address<Potential, Residence::warp, 2>();
    } else {
      if (shape.slots != Slots || shape.residence == Residence::streaming) {
        return kernel_for<Potential, Slots - block_coordinates>();
      }
      return shape.residence == Residence::warp ? address<Potential, Residence::warp, Slots>()
                                                : address<Potential, Residence::block, Slots>();
    }
  }

  Scheme scheme_;
  kernels::Launcher launcher_;
};

}  // namespace mixula
