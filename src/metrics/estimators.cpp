#include "metrics/estimators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
  if (problem == nullptr || !problem->spec.reference.empty() || !problem->target.has_profile()) return false;
  const double first_infinite = problem->laws.first_infinite_moment;
  return std::isinf(first_infinite) ? problem->target.tail_exponent > 0.9 : first_infinite > 12;
}

Estimators::Estimators(backend::Device& device, const Spec& spec, Side sample, ReferenceMaker make_reference,
                       std::optional<Chains> chains)
    : workspace_(device),
      context_{device, workspace_, spec, sample.even, &sample_.dependence},
      moments_(context_),
      sample_(std::move(sample)),
      make_reference_(std::move(make_reference)),
      chains_(std::move(chains)),
      origin_{sample_.dependence.origin.is_foreign || (problem() != nullptr && problem()->start.sample),
              std::max<Index>(spec.superchain_size, sample_.dependence.origin.group_size)} {}

Estimators::Estimators(Estimators& whole, const Side& sample)
    : workspace_(whole.context_.device),
      context_{whole.context_.device, whole.context_.workspace, whole.spec(), sample.even},
      moments_(context_),
      sample_(sample),
      chains_(whole.chains_),
      whole_(&whole) {}

void Estimators::examine_rows() {
  if (!origin_.may_depend()) return;
  Dependence found = dependence_of(context_.device, context_.workspace, sample_.even, origin_);
  if (found.slowest != sample_.dependence.slowest || found.stride != sample_.dependence.stride) to_reference_.reset();
  if (found.stride != sample_.dependence.stride) {
    independent_.reset();
    thinned_sample_.reset();
  }
  sample_.dependence = std::move(found);
}

bool Estimators::has_dependent_rows() const {
  return sample_.dependence.exists() || (reference_ && reference_->dependence.exists());
}

const Dependence& Estimators::dependence_of_given_rows() {
  if (!sample_.is_weighted()) return sample_.dependence;
  if (!of_given_rows_)
    of_given_rows_ = dependence_of(context_.device, context_.workspace, sample_.given.points, origin_);
  return *of_given_rows_;
}

bool Estimators::has_independent_rows(Index rows) const {
  return ThinnedSide::leaves(sample_, rows) && (!reference_ || ThinnedSide::leaves(*reference_, rows));
}

Estimators& Estimators::independent() {
  if (!has_dependent_rows()) return *this;
  if (!ThinnedSide::leaves(sample_, 2)) throw Unavailable("too few independent rows");
  if (!independent_) {
    independent_.reset(new Estimators(*this, thinned_sample_.emplace(context_.device, sample_).side()));
  } else if (!thinned_sample_is_fresh_) {
    thinned_sample_->fill(context_.device);
    independent_->begin_measurement(steps_taken_);
  }
  thinned_sample_is_fresh_ = true;
  independent_->start_is_forgotten_ = start_is_forgotten_;
  return *independent_;
}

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
  const Subsample points(context_.device, Side::of(sample_.even), rows);
  const Subsample gradients(context_.device, Side::of(potential().gradients()), rows);
  return kept(stein_, context_.device, context_.workspace, spec().dim, SteinOptions{.most_rows = rows})(
      points.sample.points, gradients.sample.points, sample_.even.rows);
}

const Side& Estimators::reference() {
  if (reference_) return *reference_;
  if (whole_ != nullptr)
    return reference_.emplace(kept(whole_->thinned_reference_, context_.device, whole_->reference()).side());
  if (!why_no_reference_.empty()) throw Unavailable(why_no_reference_);
  try {
    Side side = held_reference_.emplace(make_reference_()).side();
    side.dependence = dependence_of(context_.device, context_.workspace, side.even, side.dependence.origin);
    return reference_.emplace(std::move(side));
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

Reading Estimators::gaussian_kl() {
  if (!has_exact_moments(problem()) && to_reference().reference_has_heavy_tails())
    return {.method = "the reference's tails are too heavy for its covariance to be known"};
  return gaussian_fits().kl(moments_.fit());
}

Reading Estimators::neighbours() {
  // Its bias falls like rows^(-2 / dim), so no number of rows that it can take would serve beyond this.
  constexpr Index most_dim = 3;
  if (spec().dim > most_dim)
    return {.method = fmt::format("neighbours are too far apart to show a density past {} dimensions", most_dim)};
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(NeighbourKl::usual_rows);
  const Spread& other = reference().even;
  if (!neighbours_) {
    neighbours_.emplace(device, context_.workspace, ranks::Gathered::subsample(device, other, rows).view(), rows,
                        other.rows);
  }
  Reading reading = (*neighbours_)(ranks::Gathered::subsample(device, sample_.even, rows).view(), sample_.even.rows);
  if (reading.value < -3 * std::max(reading.floor, reading.standard_error))
    return {.method = "it is negative beyond its noise: the rows are too sparse for neighbours to show a density"};
  return reading;
}

Reading Estimators::sinkhorn() {
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(SinkhornOptions{}.most_rows);
  if (!sinkhorn_) {
    sinkhorn_.emplace(device, context_.workspace, Subsample(device, reference(), rows).sample,
                      SinkhornOptions{.most_rows = rows, .epsilon = spec().sinkhorn_epsilon});
  }
  Reading reading = (*sinkhorn_)(Subsample(device, sample_, rows).sample);
  // A sample of half the width then reads less than a perfect one, and only a value far above the floor means anything.
  constexpr Index few_dimensions = 4;
  if (spec().dim > few_dimensions && reading.floor > sinkhorn_->reference_variance() / 2 &&
      reading.value < 4 * reading.floor)
    return {.method = "too few rows for so many dimensions: a shrunken sample would read less than a perfect one"};
  return reading;
}

Reading Estimators::kernel(KernelDistance::Kind kind) {
  backend::Device& device = context_.device;
  const Index rows = spec().subsample.value_or(KernelDistance::usual_rows);
  std::optional<KernelDistance>& distance = kind == KernelDistance::Kind::mmd ? mmd_ : energy_distance_;
  if (!distance) distance.emplace(device, context_.workspace, Subsample(device, reference(), rows).sample, kind, rows);
  return (*distance)(Subsample(device, sample_, rows).sample);
}

ChainHistory& Estimators::history() { return kept(history_, context_); }

void Estimators::begin_measurement(Index steps_taken) {
  steps_taken_ = steps_taken;
  thinned_sample_is_fresh_ = false;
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
