// What the metrics are computed from. Each part is made when a metric first asks for it, and then kept.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "metrics/chain_history.hpp"
#include "metrics/fisher.hpp"
#include "metrics/kernel_distance.hpp"
#include "metrics/measurer.hpp"
#include "metrics/neighbour_kl.hpp"
#include "metrics/reference_distances.hpp"
#include "metrics/sinkhorn.hpp"
#include "metrics/stein.hpp"
#include "metrics/target_distances.hpp"

namespace mixula::metrics {

class Estimators {
 public:
  Estimators(backend::Device& device, const Spec& spec, Side sample, ReferenceMaker make_reference,
             std::optional<Chains> chains);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Spec& spec() const { return context_.spec; }
  [[nodiscard]] const Side& sample() const { return sample_; }
  /// Null when files are compared.
  [[nodiscard]] const model::Problem* problem() const { return chains_ ? chains_->problem : nullptr; }
  [[nodiscard]] bool reference_is_weighted() const { return reference_ && reference_->side().is_weighted(); }

  // These throw Unavailable without chains.
  [[nodiscard]] const Chains& chains() const;
  [[nodiscard]] PotentialValues& potential();
  [[nodiscard]] TargetDistances& to_target();
  [[nodiscard]] FisherBound& fisher();
  [[nodiscard]] Reading stein();

  // These throw it if no reference can be made.
  const Side& reference();
  [[nodiscard]] ReferenceDistances& to_reference();
  [[nodiscard]] GaussianFits& gaussian_fits();
  [[nodiscard]] Reading neighbours();
  [[nodiscard]] Reading sinkhorn();
  [[nodiscard]] Reading kernel(KernelDistance::Kind kind);

  [[nodiscard]] ChainHistory& history();
  [[nodiscard]] StateMoments& moments() { return moments_; }

  /// The states have moved, and have taken so many steps since their sampler last restarted.
  void begin_measurement(Index steps_taken);
  [[nodiscard]] Index steps_taken() const { return steps_taken_; }
  void forget_past();
  [[nodiscard]] Past past() const { return {history_ ? history_->draws() : 0, start_is_forgotten_}; }

 private:
  backend::Workspace workspace_;
  Context context_;
  StateMoments moments_;
  Side sample_;
  ReferenceMaker make_reference_;
  std::optional<Chains> chains_;
  Index steps_taken_ = 0;
  bool start_is_forgotten_ = false;

  std::optional<HeldSide> reference_;
  std::string why_no_reference_;
  std::optional<PotentialValues> potential_;
  std::optional<TargetDistances> to_target_;
  std::optional<ReferenceDistances> to_reference_;
  std::optional<FisherBound> fisher_;
  std::optional<SteinDiscrepancy> stein_;
  std::optional<GaussianFits> exact_fits_;
  std::optional<NeighbourKl> neighbours_;
  std::optional<SinkhornDivergence> sinkhorn_;
  std::optional<KernelDistance> mmd_;
  std::optional<KernelDistance> energy_distance_;
  std::optional<ChainHistory> history_;
};

/// Whether the target's mean and covariance are known, and no file stands in for it. Without a fourth moment a floor
/// cannot be read from the sample alone, so draws serve instead.
[[nodiscard]] bool has_exact_moments(const model::Problem* problem);

}  // namespace mixula::metrics
