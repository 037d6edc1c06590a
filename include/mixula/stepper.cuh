// Fused Langevin steps for a potential of your own, on chains in your own device memory.
#pragma once

#include <mixula/error.hpp>
#include <mixula/kernels/advance.cuh>
#include <mixula/kernels/contract.cuh>
#include <mixula/kernels/launcher.hpp>
#include <mixula/kernels/storage.hpp>
#include <mixula/schemes/builtin.hpp>

namespace mixula {

/// Advances chains x dim row-major states of type Real, with the same kernels and noise as an Ensemble. Move-only.
/// `Kind` is the structure of the potentials that it takes; Radial and Separable stand for each other.
/// It works on the device of the stream that it was made with, and leaves the current device as it was. If its calls
/// use several streams, the constructor's included, the caller orders them.
template <class Real, class Scheme = schemes::Ula, class Kind = Radial>
class Stepper {
 public:
  /// Makes every allocation that stepping needs. Throws InputError on a bad option.
  Stepper(const ChainOptions& options, cudaStream_t stream, const Scheme& scheme = {})
      : scheme_(scheme), launcher_(kernels::make_launcher(options, sizeof(Real), footprint, stream)) {}

  /// Loads the kernel for this type of potential. CUDA otherwise does so in the first advance, and may then wait for
  /// the device's other kernels.
  template <class Potential>
  void load(const Potential& /*potential*/) const {
    if constexpr (kernels::checked_potential<Potential, Real, Scheme>()) launcher_->load(kernel_for<Potential>());
  }

  /// Queues the steps and returns. The step number lives on the device, so each replay of a captured call takes new
  /// steps. `states` is a pointer, a container such as thrust::device_vector, a span or an mdspan. Throws InputError if
  /// it has other extents, or lies where the device cannot reach it.
  template <class Storage, class Potential>
  void advance_async(Storage&& states, const Potential& potential, std::int64_t steps, cudaStream_t stream) {
    if constexpr (kernels::checked_potential<Potential, Real, Scheme>()) {
      static_assert(
          CoupledPotential<Kind> ? structure_of<Potential>() == footprint.structure : !CoupledPotential<Potential>,
          "mixula: give the potential's structure as the Stepper's third template argument");
      const ChainOptions& options = launcher_->options();
      launcher_->advance(kernel_for<Potential>(), kernels::address_of<Real>(states, options.chains, options.dim),
                         &potential, &scheme_, steps, stream);
    }
  }

  /// Waits for the stream.
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const { return launcher_->divergence(stream); }

  /// In device memory, the steps that each chain has accepted; null for a scheme that never rejects.
  [[nodiscard]] const double* accepted() const noexcept { return launcher_->accepted(); }

 private:
  using Residence = kernels::Residence;
  static constexpr Footprint footprint{Scheme::needs, structure_of<Kind>()};

  template <class Potential, Residence Where, int Slots>
  static const void* address() {
    return reinterpret_cast<const void*>(kernels::advance_kernel<Real, Where, Slots, Potential, Scheme>);
  }

  template <class Potential, int Slots = kernels::most_slots(int(sizeof(Real)), footprint)>
  const void* kernel_for() const {
    constexpr Residence in_memory = GeneralPotential<Kind> ? Residence::thread : Residence::streaming;
    constexpr Residence wide = GeneralPotential<Kind> ? Residence::warp : Residence::block;
    const kernels::Shape& shape = launcher_->shape();
    if constexpr (Slots == 0) {
      return shape.residence == in_memory ? address<Potential, in_memory, 4>()
                                          : address<Potential, Residence::warp, 2>();
    } else {
      if (shape.slots != Slots || shape.residence == in_memory)
        return kernel_for<Potential, Slots - block_coordinates>();
      return shape.residence == wide ? address<Potential, wide, Slots>() : address<Potential, Residence::warp, Slots>();
    }
  }

  Scheme scheme_;
  std::unique_ptr<kernels::Launcher> launcher_;
};

}  // namespace mixula
