// The host side of a Stepper, which knows neither its number type nor its potentials.
#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/kernels/arguments.hpp>

#include <cstdint>
#include <memory>

/// A cudaStream_t points to one.
struct CUstream_st;

namespace mixula::kernels {

struct Shape {
  Residence residence;
  int slots;  ///< Coordinates that a lane holds: 2, or a multiple of 4.
  int log2_lanes;
};

/// Owns an ensemble's ledger, and what its scheme needs besides the states. After construction nothing allocates. It
/// works on the device of its first stream, and each `kernel` is an advance_kernel of its shape.
class Launcher {
 public:
  virtual ~Launcher() = default;

  [[nodiscard]] virtual const Shape& shape() const noexcept = 0;
  [[nodiscard]] virtual const ChainOptions& options() const noexcept = 0;
  /// Steps accepted by each chain; null for a scheme that never rejects.
  [[nodiscard]] virtual double* accepted() const noexcept = 0;

  /// May wait for the whole device, as the kernel's first launch otherwise might.
  virtual void load(const void* kernel) const = 0;
  /// Zero steps only test the states for divergence.
  virtual void advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
                       CUstream_st* stream) = 0;
  /// Waits for the stream.
  [[nodiscard]] virtual Divergence divergence(CUstream_st* stream) const = 0;
};

[[nodiscard]] std::unique_ptr<Launcher> make_launcher(const ChainOptions& options, int scalar_bytes,
                                                      const Footprint& footprint, CUstream_st* stream);

}  // namespace mixula::kernels
