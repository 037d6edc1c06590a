#include "study/file_measurement.hpp"

#include <utility>

#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "io/result_files.hpp"
#include "study/devices.hpp"
#include "study/result_folder.hpp"
#include "study/workload.hpp"

namespace mixula::study {

void take_extents(const io::SampleTable& sample, Spec& spec) {
  spec.dim = sample.points.columns;
  spec.chains = sample.points.rows;
  if (spec.superchain_size == 1 && sample.shares.empty()) spec.superchain_size = sample.points.draws_per_chain;
  check_measuring_keys(spec);
  require(sample.shares.empty() || spec.superchain_size == 1, "superchain_size", spec.superchain_size,
          "rows with weights form no superchains");
}

FileMeasurement::FileMeasurement(Spec spec, const SampleFile& sample, std::filesystem::path out, bool force)
    : out_(std::move(out)) {
  hold_folder(lock_, out_);
  spec.init = {"file", {{"path", sample.path.string()}}};
  check_folder_for_run(spec, {.out = out_, .force = force});
  if (spec.backend == Backend::cuda) static_cast<void>(study::open_device(spec.backend, 0));
}

backend::Device& FileMeasurement::open_device(Spec& spec, const model::Problem* problem, Index reference_rows) {
  const int bytes = spec.precision == Precision::float32 ? sizeof(float) : sizeof(double);
  const backend::Matrix extents = backend::extents(spec.chains, spec.dim, bytes);
  const double needed =
      2 * double(extents.bytes()) + metrics::bytes_for_measuring(spec, problem, extents, reference_rows);
  const Workload workload = problem != nullptr ? Workload::of_run(*problem, 0) : Workload::of_comparison(spec, bytes);
  ChosenDevice chosen = choose_device(spec, workload, [&](backend::Device&) { return needed; });
  device_ = std::move(chosen.device);
  spec.backend = chosen.backend;
  if (needed > device_->free_bytes()) {
    throw InputError(
        fmt::format("the comparison needs {:.3g} GB of memory, and {} has {:.3g} GB free; use fewer rows or columns",
                    needed / 1e9, device_->name(), device_->free_bytes() / 1e9));
  }
  return *device_;
}

std::vector<Estimate> FileMeasurement::measure(metrics::Measurer& measurer, const std::vector<std::string>& metrics) {
  std::optional<io::ResultFiles> files;
  if (!out_.empty()) files.emplace(out_);
  hold_folder(lock_, out_);
  std::vector<Estimate> estimates = measurer.measure(metrics, 0);
  if (files) {
    files->add({.estimates = estimates});
    remove_run(out_);
    remove_sweep_tables(out_);
    files->finish_metrics_alone();
  }
  return estimates;
}

}  // namespace mixula::study
