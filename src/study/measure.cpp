#include <mixula/measure.hpp>

#include <optional>
#include <utility>

#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "metrics/measurer.hpp"
#include "metrics/metric_table.hpp"
#include "study/file_measurement.hpp"
#include "study/reference_source.hpp"

namespace mixula {
namespace {

/// Another sampler took the steps. The start stays, since a mala reference begins there.
Spec without_stepping(Spec spec) {
  const Spec usual;
  spec.scheme = usual.scheme;
  spec.preconditioner = usual.preconditioner;
  if (spec.init.name == "warm") spec.init.name = usual.init.name;
  spec.chains = spec.superchain_size;
  spec.first_chain = 0;
  spec.steps = 0;
  spec.auto_step_size = true;
  spec.measure_at = usual.measure_at;
  spec.burn_in.reset();
  spec.save_samples = false;
  if (spec.precision == Precision::automatic) spec.precision = Precision::float64;
  for (const std::string& name : spec.metrics) {
    require(metrics::metric_named(name).input != metrics::Input::history && name != "acceptance", "metrics", name,
            "needs the steps of a run, and a file has only points");
  }
  check_measuring_keys(spec);
  return spec;
}

}  // namespace

MeasureResult measure(const SampleFile& sample, Spec spec, const MeasureOptions& options) {
  spec = without_stepping(std::move(spec));
  study::FileMeasurement work(spec, sample, options.out, options.force);
  // A regression's coordinates choose the file's columns. Any other potential takes its dim from them.
  std::optional<model::Problem> problem;
  if (spec.potential.name == "regression") problem = model::resolve(spec);
  io::SampleTable table =
      io::read_sample(sample, {"--", {problem ? problem->target.coordinate_names : std::vector<std::string>()}});
  const Index dim = problem ? problem->spec.dim : spec.dim;
  if (dim != 0 && dim != table.points.columns) {
    throw InputError(fmt::format("{} has {} coordinates, but dim = {}; choose among them with --columns{}",
                                 sample.path.string(), table.points.columns, dim, table.if_transposed));
  }
  if (dim == 0 && !table.if_transposed.empty())
    throw InputError("the order of the axes is unclear" + table.if_transposed);
  spec.dim = table.points.columns;
  if (!problem) problem = model::resolve(spec);

  Spec& resolved = problem->spec;
  study::take_extents(table, resolved);
  metrics::check_metrics(resolved.metrics, resolved, &*problem);
  ReferenceSource reference(*problem, table.coordinates);
  if (options.on_note) {
    if (!table.note.empty()) options.on_note(table.note);
    for (const std::string& note : reference.notes()) options.on_note(note);
  }
  std::vector<std::string> names = problem->target.coordinate_names;
  if (names.empty()) names = table.points.names;

  backend::Device& device = work.open_device(resolved, &*problem, reference.rows());
  const metrics::HeldSide held(device, std::exchange(table, {}), problem->scalar_bytes(), "the sample", true);
  metrics::Measurer measurer(
      device, resolved, held.side(), [&] { return reference.make(device, ranks::Group()); },
      metrics::Chains{&*problem, nullptr, problem->target.functor_on(device, problem->scalar_bytes())});
  // The rows do not descend from the spec's start, so they have none of its symmetries.
  measurer.forget_past();
  std::vector<Estimate> estimates = work.measure(measurer, resolved.metrics);
  return {std::move(estimates), resolved, std::move(names), device.name()};
}

}  // namespace mixula
