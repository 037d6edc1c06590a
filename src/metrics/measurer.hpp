#pragma once

#include <mixula/catalog.hpp>
#include <mixula/estimate.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "backend/resumable.hpp"
#include "metrics/side.hpp"
#include "model/problem.hpp"

namespace mixula::metrics {

class Estimators;

/// Why an estimate has no value. It becomes the estimate's method.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Is called at most once, and may throw Unavailable.
using ReferenceMaker = std::function<HeldSide()>;

/// What a run has, and a file has not.
struct Chains {
  const model::Problem* problem;
  backend::Sampler* sampler;  ///< Null if the chains are stepped elsewhere.
  backend::Functor potential;
};

/// What the estimates remember of earlier steps, besides what they carry for each chain.
struct Past {
  Index draws = 0;
  bool start_is_forgotten = false;
};

/// Estimates metrics by name. Work on the target and the reference is done when first needed, and kept.
class Measurer {
 public:
  /// Takes a reference file at once, so that its faults show before any work.
  Measurer(backend::Device& device, const Spec& spec, const Side& sample, ReferenceMaker make_reference,
           std::optional<Chains> chains);
  ~Measurer();

  /// Gives no values once a chain has diverged. The steps are those since the sampler last restarted.
  [[nodiscard]] std::vector<Estimate> measure(const std::vector<std::string>& names, Index steps_taken,
                                              bool known_diverged = false);
  /// Adds the states to the time averages. The spec has a burn-in.
  void record_draw();
  /// The states no longer descend from the spec's start, or from the draws so far.
  void forget_past();

  /// The same, and the states were made elsewhere, so their rows may depend on one another.
  void adopt_states();

  [[nodiscard]] Past past() const;
  [[nodiscard]] std::vector<backend::ChainArray> carried();
  /// For a new measurer. The caller then fills what is carried.
  void resume(const Past& past);

 private:
  std::unique_ptr<Estimators> estimators_;
};

// In these, `problem` is null when files are compared.

/// Refuses a metric that is unknown, listed twice, or impossible for the spec.
void check_metrics(const std::vector<std::string>& names, const Spec& spec, const model::Problem* problem);

/// Those of the spec's metrics that need a reference sample.
[[nodiscard]] std::vector<std::string> users_of_reference(const Spec& spec, const model::Problem* problem);

/// Whether any of the spec's metrics looks at more than one step.
[[nodiscard]] bool uses_draws(const Spec& spec);

/// An upper bound on the memory of the rows of one measurement, with their texts.
[[nodiscard]] double bytes_for_estimates(const Spec& spec, const model::Problem* problem);

/// An upper bound on the device memory that the spec's metrics need, with a reference of so many rows.
[[nodiscard]] double bytes_for_measuring(const Spec& spec, const model::Problem* problem, const Spread& all,
                                         Index reference_rows);

/// Roughly the multiply-adds of one measurement.
[[nodiscard]] double cost_of_measuring(const Spec& spec, const model::Problem* problem);

[[nodiscard]] std::vector<CatalogEntry> metric_entries();

}  // namespace mixula::metrics
