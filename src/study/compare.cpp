#include <mixula/compare.hpp>

#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "io/result_files.hpp"
#include "metrics/measurer.hpp"
#include "study/devices.hpp"
#include "study/result_folder.hpp"

namespace mixula {
namespace {

/// The run that would measure the same, but for a potential.
Spec spec_for(const SampleFile& sample, const SampleFile& reference, const CompareOptions& options) {
  return {.init = {"file", {{"path", sample.path.string()}}},
          .chains = 0,
          .seed = options.seed,
          .backend = options.backend,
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

void require_memory(double bytes, const backend::Device& device) {
  if (bytes <= device.free_bytes()) return;
  throw InputError(
      fmt::format("the comparison needs {:.3g} GB of memory, and {} has {:.3g} GB free; use fewer rows or columns",
                  bytes / 1e9, device.name(), device.free_bytes() / 1e9));
}

}  // namespace

Comparison compare(const SampleFile& sample, const SampleFile& reference, const CompareOptions& options) {
  Spec spec = spec_for(sample, reference, options);
  // Once before the files are read, which takes time, and again when their extents are known.
  const auto check = [&] {
    check_measuring_keys(spec);
    metrics::check_metrics(spec.metrics, spec, nullptr);
  };
  check();
  std::optional<io::FolderLock> lock;
  study::hold_folder(lock, options.out);
  study::check_folder_for_run(spec, {.out = options.out, .force = options.force});
  // A GPU that was asked for and cannot be used is refused before the files are read.
  if (spec.backend == Backend::cuda) static_cast<void>(study::open_device(spec.backend, 0));

  io::SampleTable own = io::read_sample(sample);
  io::SampleTable other = io::read_sample(reference);
  if (own.points.columns != other.points.columns) {
    throw InputError(
        fmt::format("{} has {} coordinates and {} has {}; choose the same ones with columns and reference_columns",
                    sample.path.string(), own.points.columns, reference.path.string(), other.points.columns));
  }
  other.align_with(own.points.names);
  spec.dim = own.points.columns;
  spec.chains = own.points.rows;
  if (spec.superchain_size == 1 && sample.weights.empty()) spec.superchain_size = own.points.draws_per_chain;
  check();
  require(own.shares.empty() || spec.superchain_size == 1, "superchain_size", spec.superchain_size,
          "rows with weights form no superchains");
  const int bytes = options.precision == Precision::float32 ? sizeof(float) : sizeof(double);
  const backend::Matrix extents = backend::extents(spec.chains, spec.dim, bytes);
  const double needed =
      2 * double(extents.bytes()) + metrics::bytes_for_measuring(spec, nullptr, extents, other.points.rows);
  const study::ChosenDevice chosen =
      study::choose_device(spec, study::Workload::of_comparison(spec, bytes), [&](backend::Device&) { return needed; });
  const std::unique_ptr<backend::Device>& device = chosen.device;
  spec.backend = chosen.backend;
  require_memory(needed, *device);
  Comparison result{{}, own.points.rows, other.points.rows, spec.dim, own.points.names, device->name()};
  const metrics::HeldSide held(*device, std::exchange(own, {}), bytes, "the sample", true);
  const auto hold_reference = [&] {
    return metrics::HeldSide(*device, std::exchange(other, {}), bytes, "the reference file", true);
  };
  metrics::Measurer measurer(*device, spec, held.side(), hold_reference, std::nullopt);
  std::optional<io::ResultFiles> files;
  if (!options.out.empty()) files.emplace(options.out);
  study::hold_folder(lock, options.out);
  result.estimates = measurer.measure(spec.metrics, 0);
  if (files) {
    files->add({.estimates = result.estimates});
    study::remove_run(options.out);
    study::remove_sweep_tables(options.out);
    files->finish_metrics_alone();
  }
  return result;
}

}  // namespace mixula
