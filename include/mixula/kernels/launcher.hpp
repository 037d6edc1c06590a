// The host side of the step kernels, whether nvcc or NVRTC compiled them.
#pragma once

#include <cuda_runtime_api.h>

#include <mixula/chain_options.hpp>
#include <mixula/kernels/arguments.hpp>

#include <cstdint>
#include <memory>

namespace mixula::kernels {

struct Shape {
  Residence residence;
  int slots;  ///< Coordinates that a lane holds: 2, or a multiple of 4.
  int log2_lanes;
};

/// The shape sets the order of sums, so it depends on these three alone and never on the card.
[[nodiscard]] Shape shape_for(std::int64_t dim, std::int64_t chains, int scalar_bytes);

/// Owns an ensemble's ledger. After construction nothing allocates, and only divergence() waits.
class Launcher {
 public:
  Launcher(const ChainOptions& options, int scalar_bytes, cudaStream_t stream);

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

  /// `kernel` is an advance_kernel of this shape. Zero steps only test the states for divergence.
  void advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
               cudaStream_t stream);
  /// `kernel` is an energy_kernel of this shape.
  void energies(const void* kernel, void* states, const void* potential, double* out, cudaStream_t stream) const;
  void restart(std::int64_t step, cudaStream_t stream);
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const;

 private:
  void launch(const void* kernel, void* states, void* second, const void* potential, const void* scheme,
              cudaStream_t stream) const;

  ChainOptions options_;
  Shape shape_;
  std::unique_ptr<Ledger, cudaError_t (*)(void*)> ledger_;
};

}  // namespace mixula::kernels
