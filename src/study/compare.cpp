#include <mixula/compare.hpp>

#include <utility>

#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "metrics/measurer.hpp"
#include "study/file_measurement.hpp"

namespace mixula {
namespace {

/// The run that would measure the same, but for a potential.
Spec spec_for(const SampleFile& sample, const SampleFile& reference, const CompareOptions& options) {
  return {.init = {"file", {{"path", sample.path.string()}}},
          .chains = 0,
          .seed = options.seed,
          .backend = options.backend,
          .precision = options.precision,
          .threads = options.threads,
          .metrics = options.metrics,
          .reference = reference.path,
          .reference_weights = reference.weights,
          .beta = options.beta,
          .moment_order = options.moment_order,
          .directions = options.directions,
          .quantiles = options.quantiles,
          .subsample = options.subsample,
          .sinkhorn_epsilon = options.sinkhorn_epsilon,
          .superchain_size = options.superchain_size};
}

/// One file on both sides is read in one way.
SampleFile as_read_beside(const SampleFile& sample, SampleFile reference) {
  if (reference.path != sample.path) return reference;
  if (!reference.header) reference.header = sample.header;
  if (reference.axes.empty()) reference.axes = sample.axes;
  if (reference.member.empty()) reference.member = sample.member;
  return reference;
}

void require_same_coordinates(const io::SampleTable& own, const io::SampleTable& other) {
  if (own.points.columns != other.points.columns) {
    throw InputError(fmt::format(
        "{} has {} coordinates and {} has {}; choose the same ones with --columns and --reference-columns{}{}",
        own.path.string(), own.points.columns, other.path.string(), other.points.columns, own.if_transposed,
        other.if_transposed));
  }
  // Two wide matrices of one shape would match just as well the other way round.
  if (!own.if_transposed.empty() && !other.if_transposed.empty() && own.points.rows == other.points.rows) {
    throw InputError("the order of the axes is unclear" + own.if_transposed + other.if_transposed);
  }
}

}  // namespace

Comparison compare(const SampleFile& sample, const SampleFile& reference, const CompareOptions& options) {
  Spec spec = spec_for(sample, reference, options);
  // Once before the files are read, which takes time, and again when their extents are known.
  check_measuring_keys(spec);
  metrics::check_metrics(spec.metrics, spec, nullptr);
  study::FileMeasurement work(spec, sample, options.out, options.force);

  io::SampleTable own = io::read_sample(sample, {"--"});
  SampleFile second = as_read_beside(sample, reference);
  second.by_place |= sample.by_place;
  io::SampleTable other = io::read_sample(second, {"--reference-", own.coordinates});
  require_same_coordinates(own, other);
  study::take_extents(own, spec);
  metrics::check_metrics(spec.metrics, spec, nullptr);

  backend::Device& device = work.open_device(spec, nullptr, other.points.rows);
  Comparison result{{}, own.points.rows, other.points.rows, spec.dim, own.points.names, device.name(), {own.note}};
  if (other.note != own.note) result.notes.push_back(other.note);
  std::erase(result.notes, "");
  const int bytes = options.precision == Precision::float32 ? sizeof(float) : sizeof(double);
  const metrics::HeldSide held(device, std::exchange(own, {}), bytes, "the sample", true);
  const auto hold_reference = [&] {
    return metrics::HeldSide(device, std::exchange(other, {}), bytes, "the reference file", true);
  };
  metrics::Measurer measurer(device, spec, held.side(), hold_reference, std::nullopt);
  result.estimates = work.measure(measurer, spec.metrics);
  return result;
}

}  // namespace mixula
