// The part of a back end that runs potentials and schemes.
#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/schemes/chain.hpp>

#include <memory>
#include <string>

#include "backend/matrix.hpp"

namespace mixula::backend {

/// A potential or a scheme, as each back end finds its code.
struct Functor {
  int index = 0;                      ///< In the list of built-ins that the CPU kernels have.
  std::string type_name{};            ///< For NVRTC.
  std::shared_ptr<const void> value;  ///< The object itself.
  Needs needs{};                      ///< Of a scheme.
};

/// Advances one matrix of states.
class Sampler {
 public:
  virtual ~Sampler() = default;
  /// Zero steps only test the states for divergence.
  virtual void advance(Index steps) = 0;
  /// Sets the step number and forgets past divergence.
  virtual void restart(Index step) = 0;
  /// Waits for queued work.
  [[nodiscard]] virtual Divergence divergence() = 0;
  virtual void energies(double* out) = 0;
  /// The steps that each chain has accepted since the last restart; null for a scheme that never rejects.
  [[nodiscard]] virtual double* accepted() = 0;
};

class Stepping {
 public:
  virtual ~Stepping() = default;
  /// What a sampler would allocate.
  [[nodiscard]] virtual double sampler_bytes(const Matrix& states, const Needs& needs) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Sampler> make_sampler(const Matrix& states, const Functor& potential,
                                                              const Functor& scheme, const ChainOptions& options) = 0;
};

}  // namespace mixula::backend
