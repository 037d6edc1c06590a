// The part of a back end that runs potentials and schemes.
#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/potentials/whitened.hpp>
#include <mixula/schemes/chain.hpp>

#include <memory>
#include <optional>
#include <string>

#include "backend/matrix.hpp"

namespace mixula::backend {

/// A potential or a scheme, as each back end finds its code.
struct Functor {
  int index = -1;                        ///< In the list of built-ins that the CPU kernels have.
  std::string type_name{};               ///< For a compiler.
  std::shared_ptr<const void> value{};   ///< The object itself, and whatever tables it points to.
  Needs needs{};                         ///< Of a scheme.
  std::optional<Structure> structure{};  ///< Of a potential. Only a compiler can tell that of a user's header.
  std::string code{};                    ///< Defines the type, unless it is built in.
  /// Of a potential: the multiply-adds of one gradient, beyond a few for each coordinate.
  double cost = 0;
  /// For a user's header, `value` is instead this many doubles. The code then defines mixula_build(values, storage),
  /// which makes the potential from them where it will run.
  std::optional<Index> recipe_length{};
};

/// What a sampler runs.
struct Dynamics {
  Functor potential;
  Functor scheme;
  /// If given, the states are the coordinates u of potentials/whitened.hpp. Its tables may change between steps.
  std::optional<Whitening> whitening{};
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
  virtual void set_step_size(double step_size) = 0;
  /// The steps that each chain has accepted since the last restart; null for a scheme that never rejects.
  [[nodiscard]] virtual double* accepted() = 0;
};

/// Evaluates a potential at the rows of a matrix.
class Evaluator {
 public:
  virtual ~Evaluator() = default;
  /// `gradients` is laid out like the points, or null. Queues the work.
  virtual void evaluate(const Matrix& points, double* energies, void* gradients) = 0;
};

/// Code that is not built in is compiled on first use. If it does not compile, these throw InputError.
class Stepping {
 public:
  virtual ~Stepping() = default;
  /// What a sampler would allocate.
  [[nodiscard]] virtual double sampler_bytes(const Matrix& states, const Dynamics& dynamics) = 0;
  [[nodiscard]] virtual std::unique_ptr<Sampler> make_sampler(const Matrix& states, const Dynamics& dynamics,
                                                              const ChainOptions& options) = 0;
  /// For points of these extents, or fewer rows.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> make_evaluator(const Matrix& points, const Functor& potential) = 0;
};

}  // namespace mixula::backend
