// The host side of the step kernels, whether nvcc or NVRTC compiled them.
#pragma once

#include "backend/cost.hpp"
#include "cuda/grid.hpp"

namespace mixula::gpu {

/// The steps that one launch may take. A card that also drives a display ends kernels that run for seconds.
[[nodiscard]] int longest_launch(const backend::Throughput& card, const kernels::Shape& shape, Index chains,
                                 double step_cost, int scalar_bytes);

/// What a launcher knows of the potential that it will be given.
struct PotentialTraits {
  double cost;  ///< As a Functor's.
  Whitening whitening{};
};

class Launcher final : public kernels::Launcher {
 public:
  Launcher(const ChainOptions& options, int scalar_bytes, const Footprint& footprint, const PotentialTraits& potential,
           const kernels::Allocator& memory, cudaStream_t stream, std::int64_t whole_chains = 0);

  [[nodiscard]] const kernels::Shape& shape() const noexcept override { return grid_.shape(); }
  [[nodiscard]] const ChainOptions& options() const noexcept override { return options_; }
  [[nodiscard]] double* accepted() const noexcept override { return static_cast<double*>(accepted_.get()); }
  void load(const void* kernel) const override;
  void advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
               cudaStream_t stream) override;
  [[nodiscard]] Divergence divergence(cudaStream_t stream) const override;

  /// The scheme's second vector, laid out like the states, if it is in memory.
  [[nodiscard]] void* second() const noexcept { return second_.get(); }
  void set_step_size(double step_size) noexcept { options_.step_size = step_size; }
  void restart(std::int64_t step, cudaStream_t stream);
  /// Goes on from a checkpoint, keeping what second() and accepted() hold. Waits.
  void resume(std::int64_t step, std::int64_t opening_step, std::optional<std::int64_t> first_diverged,
              cudaStream_t stream);

 private:
  [[nodiscard]] kernels::Ledger* ledger() const noexcept { return static_cast<kernels::Ledger*>(ledger_.get()); }

  ChainOptions options_;
  Whitening whitening_;
  kernels::Grid grid_;
  int longest_launch_;
  backend::Buffer ledger_;
  backend::Buffer second_;
  backend::Buffer accepted_;
  const void* reachable_states_ = nullptr;  ///< The last that were checked.
};

}  // namespace mixula::gpu
