#include <mixula/kernels/meter.hpp>

#include <array>
#include <cmath>

#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "metrics/chain_moments.hpp"
#include "metrics/metric_table.hpp"
#include "study/reference_source.hpp"

namespace mixula::kernels {
namespace {

using backend::Matrix;
using metrics::Input;

/// Someone else steps the chains, so the keys of stepping play no part.
Spec for_measuring(Spec spec, int scalar_bytes) {
  validate({.dim = spec.dim, .chains = spec.chains, .step_size = 1});
  spec.backend = Backend::cuda;
  spec.precision = scalar_bytes == sizeof(double) ? Precision::float64 : Precision::float32;
  spec.scheme = Spec{}.scheme;
  spec.auto_step_size = true;
  spec.burn_in.reset();
  check_measuring_keys(spec);
  return spec;
}

std::optional<model::Problem> problem_of(const Spec& spec) {
  if (spec.potential.name.empty()) return std::nullopt;
  return model::resolve(spec);
}

void require_measurable(const std::string& name, const Spec& spec) {
  const Input input = metrics::metric_named(name).input;
  require(input != Input::history && name != "acceptance", "metrics", name,
          "needs the chains' past, and a Gauge sees only their states");
  if (!spec.potential.name.empty()) return;
  require(input != Input::potential && input != Input::gradients, "metrics", name,
          "needs the spec's potential; name one, or use mean_of with an observable");
  const bool compares = input == Input::reference || input == Input::reference_moments || input == Input::target;
  require(!compares || !spec.reference.empty(), "metrics", name, "needs the spec's potential or its reference");
}

}  // namespace

struct Meter::State {
  State(const void* data, int scalar_bytes, const Spec& given, CUstream_st* stream)
      : spec(for_measuring(given, scalar_bytes)),
        problem(problem_of(spec)),
        device(gpu::runtime().make_device_on(stream)),
        workspace(*device),
        context{*device, workspace, problem ? problem->spec : spec,
                Matrix{const_cast<void*>(data), spec.chains, spec.dim, scalar_bytes}},
        reference(problem ? std::optional<ReferenceSource>(*problem) : std::nullopt),
        measurer(
            *device, context.spec, metrics::Side::of(context.states), [this] { return make_reference(); }, chains()) {
    device->require_reachable(data);
    measurer.forget_past();
  }

  metrics::HeldSide make_reference() {
    if (reference) return reference->make(*device, ranks::Group());
    return {*device, read_reference(spec), context.states.scalar_bytes, "the reference file", false};
  }

  std::optional<metrics::Chains> chains() {
    if (!problem) return std::nullopt;
    return metrics::Chains{&*problem, nullptr, problem->target.functor_on(*device, problem->scalar_bytes())};
  }

  [[nodiscard]] bool has_diverged() const { return std::isnan(norm_moment(context, context.states, 0, 2).value); }

  Spec spec;
  std::optional<model::Problem> problem;
  std::unique_ptr<gpu::StreamDevice> device;
  backend::Workspace workspace;
  metrics::Context context;
  std::optional<ReferenceSource> reference;
  metrics::Measurer measurer;
};

Meter::Meter(const void* states, int scalar_bytes, const Spec& spec, CUstream_st* stream)
    : state_(std::make_unique<State>(states, scalar_bytes, spec, stream)) {}
Meter::Meter(Meter&& other) noexcept = default;
Meter& Meter::operator=(Meter&& other) noexcept = default;
Meter::~Meter() = default;

std::vector<Estimate> Meter::measure(const std::vector<std::string>& metrics) {
  for (const std::string& name : metrics) require_measurable(name, state_->spec);
  return state_->measurer.measure(metrics, 0, state_->has_diverged());
}

Estimate Meter::mean_of(const void* kernel, const void* observable) {
  const gpu::Phase phase("mixula measure");
  Estimate estimate{.metric = "observable", .method = "diverged"};
  if (state_->has_diverged()) return estimate;

  const Matrix& x = state_->context.states.own;
  const auto observe = [&](const Matrix& values) {
    const int dim = int(x.columns);
    std::array<const void*, 5> arguments{static_cast<const void*>(&x.data), &x.rows, &dim,
                                         static_cast<const void*>(&values.data), observable};
    state_->device->launch(kernel, x.rows, const_cast<void**>(arguments.data()));
  };
  const metrics::Reading mean = moments_of(state_->context, x, observe).mean_reading();
  estimate.method = std::isnan(mean.value) ? "not finite" : mean.method;
  if (!std::isnan(mean.value)) estimate.value = mean.value;
  if (std::isfinite(mean.standard_error)) estimate.standard_error = mean.standard_error;
  return estimate;
}

}  // namespace mixula::kernels
