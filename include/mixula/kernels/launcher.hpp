// The host side of the step kernels, whether nvcc or NVRTC compiled them.
#pragma once

#include <cuda_runtime_api.h>

#include <mixula/chain_options.hpp>
#include <mixula/kernels/arguments.hpp>

#include <array>
#include <cstdint>
#include <memory>

namespace mixula::kernels {

struct Shape {
  Residence residence;
  int slots;  ///< Coordinates that a lane holds: 2, or a multiple of 4.
  int log2_lanes;
};

/// The most blocks that a chain spans. A card with under half as many multiprocessors takes fewer.
inline constexpr int longest_span = 128;
[[nodiscard]] int longest_span_on(int device);

/// The shape sets the order of sums. It depends on the card only where a chain would span more blocks than that holds.
[[nodiscard]] Shape shape_for(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint,
                              int most_blocks = longest_span);

/// Memory that stepping on the current device needs besides the states.
[[nodiscard]] double bytes_beside_states(std::int64_t dim, std::int64_t chains, int scalar_bytes,
                                         const Footprint& footprint);

using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

/// A shape, and the memory of the further vectors that it does not keep in registers.
class Grid {
 public:
  Grid(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint, int device,
       std::int64_t whole_chains = 0);

  [[nodiscard]] int device() const noexcept { return device_; }
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

  /// `kernel` has this shape, and takes the chains and then the arguments. Fills in what `chains` has from the shape.
  void launch(const void* kernel, Chains chains, std::array<const void*, 3> arguments, cudaStream_t stream) const;

 private:
  void launch_in_waves(const void* kernel, Chains& chains, void** arguments, cudaStream_t stream) const;

  int device_;
  int multiprocessors_;
  Shape shape_;
  Memory further_;
  Memory letters_;
};

/// Owns an ensemble's ledger, and what its scheme needs besides the states. After construction nothing allocates, and
/// only divergence() waits. It works on the device of its first stream.
class Launcher {
 public:
  /// Where the chains are a share of an ensemble, the shape follows its `whole_chains`.
  Launcher(const ChainOptions& options, int scalar_bytes, const Footprint& footprint, cudaStream_t stream,
           std::int64_t whole_chains = 0);

  [[nodiscard]] const Shape& shape() const noexcept { return grid_.shape(); }
  [[nodiscard]] const ChainOptions& options() const noexcept { return options_; }

  /// Steps accepted by each chain; null for a scheme that never rejects.
  [[nodiscard]] double* accepted() const noexcept { return static_cast<double*>(accepted_.get()); }
  /// The scheme's second vector, laid out like the states, if it is in memory.
  [[nodiscard]] void* second() const noexcept { return second_.get(); }

  /// `kernel` is an advance_kernel of this shape. Zero steps only test the states for divergence.
  void advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
               cudaStream_t stream, const Whitening& whitening = {});
  void set_step_size(double step_size) noexcept { options_.step_size = step_size; }
  void restart(std::int64_t step, cudaStream_t stream);
  /// Goes on from a checkpoint, keeping what second() and accepted() hold. Waits.
  void resume(std::int64_t step, std::int64_t opening_step, std::optional<std::int64_t> first_diverged,
              cudaStream_t stream);
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const;

 private:
  [[nodiscard]] Ledger* ledger() const noexcept { return static_cast<Ledger*>(ledger_.get()); }

  ChainOptions options_;
  bool coupled_;
  Grid grid_;
  Memory ledger_;
  Memory second_;
  Memory accepted_;
  const void* reachable_states_ = nullptr;  ///< The last that were checked.
};

}  // namespace mixula::kernels
