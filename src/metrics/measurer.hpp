#pragma once

#include <mixula/catalog.hpp>
#include <mixula/estimate.hpp>

#include <memory>
#include <string>
#include <vector>

#include "metrics/context.hpp"

namespace mixula::metrics {

struct Estimators;

/// Estimates metrics by name. Work on the target and the reference is done once and kept.
class Measurer {
 public:
  /// Reads the reference file, if the spec names one.
  Measurer(backend::Device& device, backend::Sampler& sampler, const backend::Functor& potential,
           const model::Problem& problem, const backend::Matrix& states);
  ~Measurer();

  /// Gives no values once a chain has diverged. The steps are those since the sampler last restarted.
  [[nodiscard]] std::vector<Estimate> measure(const std::vector<std::string>& names, Index steps_taken);
  /// See TargetDistances::forget_start.
  void forget_start();

 private:
  std::unique_ptr<Estimators> estimators_;
};

/// Refuses a metric that is unknown or listed twice.
void check_names(const std::vector<std::string>& names);

/// An upper bound on the device memory that the spec's metrics need, with the reference.
[[nodiscard]] double bytes_for_measuring(const model::Problem& problem, const backend::Matrix& states);

[[nodiscard]] std::vector<CatalogEntry> metric_entries();

}  // namespace mixula::metrics
