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
#include "metrics/thinned_side.hpp"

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
  /// Null until it is made.
  [[nodiscard]] const Side* known_reference() const { return reference_ ? &*reference_ : nullptr; }

  /// Whether the rows of either side depend on one another.
  [[nodiscard]] bool has_dependent_rows() const;
  /// Of the sample's rows as given, with any weights.
  [[nodiscard]] const Dependence& dependence_of_given_rows();
  /// Whether thinning leaves each side so many rows.
  [[nodiscard]] bool has_independent_rows(Index rows) const;
  /// The same estimators on rows that are thinned until they are independent, or these if the rows already are. Throws
  /// Unavailable if hardly any are left.
  [[nodiscard]] Estimators& independent();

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
  [[nodiscard]] Reading gaussian_kl();
  [[nodiscard]] Reading neighbours();
  [[nodiscard]] Reading sinkhorn();
  [[nodiscard]] Reading kernel(KernelDistance::Kind kind);

  [[nodiscard]] ChainHistory& history();
  [[nodiscard]] StateMoments& moments() { return moments_; }

  /// The states have moved, and have taken so many steps since their sampler last restarted.
  void begin_measurement(Index steps_taken);
  /// Finds the dependence between the states, which are finite.
  void examine_rows();
  [[nodiscard]] Index steps_taken() const { return steps_taken_; }
  void forget_past();
  /// The states were made elsewhere, so their rows may depend on one another in any way.
  void distrust_rows() { origin_.is_foreign = true; }
  [[nodiscard]] Past past() const { return {history_ ? history_->draws() : 0, start_is_forgotten_}; }

 private:
  /// On the thinned sides of `whole`, with which it shares the workspace.
  Estimators(Estimators& whole, const Side& sample);

  backend::Workspace workspace_;
  Context context_;
  StateMoments moments_;
  Side sample_;
  ReferenceMaker make_reference_;
  std::optional<Chains> chains_;
  Index steps_taken_ = 0;
  bool start_is_forgotten_ = false;

  RowOrigin origin_;
  std::optional<Dependence> of_given_rows_;
  Estimators* whole_ = nullptr;
  std::optional<ThinnedSide> thinned_sample_;
  std::optional<ThinnedSide> thinned_reference_;
  bool thinned_sample_is_fresh_ = false;
  std::unique_ptr<Estimators> independent_;
  std::optional<HeldSide> held_reference_;
  std::optional<Side> reference_;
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

/// Whether the target's mean and covariance are known, and no file stands in for it. In tails heavier than exponential
/// a floor cannot be read from the sample alone, so draws serve instead.
[[nodiscard]] bool has_exact_moments(const model::Problem* problem);

}  // namespace mixula::metrics
