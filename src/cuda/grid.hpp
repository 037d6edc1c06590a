// How chains are laid over a card's threads.
#pragma once

#include <cuda_runtime_api.h>

#include <mixula/kernels/launcher.hpp>

#include <array>
#include <functional>

#include "backend/device.hpp"

namespace mixula::kernels {

/// The most blocks that a chain spans. A card with under half as many multiprocessors takes fewer.
inline constexpr int longest_span = 128;
[[nodiscard]] int longest_span_on(int device);

/// The shape sets the order of sums. It depends on the card only where a chain would span more blocks than that holds.
[[nodiscard]] Shape shape_for(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint,
                              int most_blocks = longest_span);

[[nodiscard]] bool has_second_in_memory(const Shape& shape, const Needs& needs);

/// Memory that stepping on the current device needs besides the states.
[[nodiscard]] double bytes_beside_states(std::int64_t dim, std::int64_t chains, int scalar_bytes,
                                         const Footprint& footprint);

/// A GPU, and the way to get its memory.
struct Allocator {
  int device;
  std::function<backend::Buffer(Index bytes)> allocate;
};

/// A shape, and the memory of the further vectors that it does not keep in registers.
class Grid {
 public:
  /// Where the chains are a share of an ensemble, the shape follows its `whole_chains`.
  Grid(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint, const Allocator& memory,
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
  backend::Buffer further_;
  backend::Buffer letters_;
};

}  // namespace mixula::kernels
