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

/// The shape sets the order of sums, so it depends on these three alone and never on the card. A coordinate's bytes
/// include its second value, where the scheme has one.
[[nodiscard]] Shape shape_for(std::int64_t dim, std::int64_t chains, int coordinate_bytes);

/// Device memory that a scheme needs besides the states.
[[nodiscard]] double bytes_beside_states(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Needs& needs);

/// Owns an ensemble's ledger, and what its scheme needs besides the states. After construction nothing allocates, and
/// only divergence() waits.
class Launcher {
 public:
  Launcher(const ChainOptions& options, int scalar_bytes, const Needs& needs, cudaStream_t stream);

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

  /// Steps accepted by each chain; null for a scheme that never rejects.
  [[nodiscard]] double* accepted() const noexcept { return static_cast<double*>(accepted_.get()); }

  /// `kernel` is an advance_kernel of this shape. Zero steps only test the states for divergence.
  void advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
               cudaStream_t stream);
  /// `kernel` is an energy_kernel of this shape.
  void energies(const void* kernel, void* states, const void* potential, double* out, cudaStream_t stream) const;
  void restart(std::int64_t step, cudaStream_t stream);
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const;

 private:
  using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

  [[nodiscard]] Ledger* ledger() const noexcept { return static_cast<Ledger*>(ledger_.get()); }
  void launch(const void* kernel, void* states, void* argument, const void* potential, const void* scheme,
              cudaStream_t stream) const;

  ChainOptions options_;
  Shape shape_;
  Memory ledger_;
  Memory second_;
  Memory accepted_;
};

}  // namespace mixula::kernels
