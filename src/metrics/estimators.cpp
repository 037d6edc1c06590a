#include "metrics/estimators.hpp"

#include <utility>

namespace mixula::metrics {
namespace {

template <class Part, class... Arguments>
Part& kept(std::optional<Part>& part, Arguments&&... arguments) {
  return part ? *part : part.emplace(std::forward<Arguments>(arguments)...);
}

/// A side as given, or if ranks share it, the rows that an estimator with this limit takes.
struct Subsample {
  Subsample(backend::Device& device, const Side& side, Index most_rows)
      : rows(ranks::Gathered::subsample(device, side.given_points(), most_rows)),
        sample{rows.view(), side.given.weights, side.given_points().rows} {}

  ranks::Gathered rows;
  Sample sample;
};

}  // namespace

bool has_exact_moments(const model::Problem* problem) {
  return problem != nullptr && problem->spec.reference.empty() && problem->target.has_profile() &&
         problem->laws.first_infinite_moment > 4;
}

Estimators::Estimators(backend::Device& device, const Spec& spec, Side sample, ReferenceMaker make_reference,
                       std::optional<Chains> chains)
    : workspace_(device),
      context_{device, workspace_, spec, sample.even},
      moments_(context_),
      sample_(std::move(sample)),
      make_reference_(std::move(make_reference)),
      chains_(std::move(chains)) {}

const Chains& Estimators::chains() const {
  if (!chains_) throw Unavailable("needs a potential");
  return *chains_;
}

PotentialValues& Estimators::potential() { return kept(potential_, context_, chains().potential, problem()->target); }

TargetDistances& Estimators::to_target() {
  TargetDistances& distances = kept(to_target_, context_, *chains().problem);
  if (start_is_forgotten_) distances.forget_start();
  return distances;
}

FisherBound& Estimators::fisher() { return kept(fisher_, context_); }

Reading Estimators::stein() {
  const Index rows = spec().subsample.value_or(SteinOptions{}.most_rows);
  const Subsample points(context_.device, sample_, rows);
  const Subsample gradients(context_.device, Side::of(potential().gradients()), rows);
  return kept(stein_, context_.device, workspace_, spec().dim, SteinOptions{.most_rows = rows})(
      points.sample.points, gradients.sample.points, sample_.even.rows);
}

const Side& Estimators::reference() {
  if (reference_) return reference_->side();
  if (!why_no_reference_.empty()) throw Unavailable(why_no_reference_);
  try {
    return reference_.emplace(make_reference_()).side();
  } catch (const Unavailable& reason) {
    why_no_reference_ = reason.what();
    throw;
  }
}

ReferenceDistances& Estimators::to_reference() {
  return kept(to_reference_, context_, moments_, sample_, reference(), chains_ ? &potential() : nullptr);
}

GaussianFits& Estimators::gaussian_fits() {
  if (!has_exact_moments(problem())) return to_reference().fits();
  if (exact_fits_) return *exact_fits_;
  const Index dim = spec().dim;
  MomentPair moments{std::vector<double>(dim, problem()->target.centre), Square(dim)};
  for (Index j = 0; j < dim; ++j) moments.covariance(j, j) = std::pow(problem()->laws.coordinate_sd, 2);
  return exact_fits_.emplace(MomentFit::exact(std::move(moments)));
}

Reading Estimators::neighbours() {
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(NeighbourKl::usual_rows);
  const Spread& other = reference().even;
  if (!neighbours_) {
    neighbours_.emplace(device, workspace_, ranks::Gathered::subsample(device, other, rows).view(), rows, other.rows);
  }
  return (*neighbours_)(ranks::Gathered::subsample(device, sample_.even, rows).view(), sample_.even.rows);
}

Reading Estimators::sinkhorn() {
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(SinkhornOptions{}.most_rows);
  if (!sinkhorn_) {
    sinkhorn_.emplace(device, workspace_, Subsample(device, reference(), rows).sample,
                      SinkhornOptions{.most_rows = rows, .epsilon = spec().sinkhorn_epsilon});
  }
  return (*sinkhorn_)(Subsample(device, sample_, rows).sample);
}

Reading Estimators::kernel(KernelDistance::Kind kind) {
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(KernelDistance::usual_rows);
  std::optional<KernelDistance>& distance = kind == KernelDistance::Kind::mmd ? mmd_ : energy_distance_;
  if (!distance) distance.emplace(device, workspace_, Subsample(device, reference(), rows).sample, kind, rows);
  return (*distance)(Subsample(device, sample_, rows).sample);
}

ChainHistory& Estimators::history() { return kept(history_, context_); }

void Estimators::begin_measurement(Index steps_taken) {
  steps_taken_ = steps_taken;
  moments_.forget_states();
  if (potential_) potential_->forget_states();
  if (to_target_) to_target_->forget_states();
  if (to_reference_) to_reference_->forget_states();
}

void Estimators::forget_past() {
  start_is_forgotten_ = true;
  if (history_) history_->forget();
}

}  // namespace mixula::metrics
