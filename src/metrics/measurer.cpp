#include "metrics/measurer.hpp"

#include <cmath>
#include <utility>

#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "metrics/metric_table.hpp"

namespace mixula::metrics {
namespace {

using backend::Matrix;

Index count_rows(const Metric& metric, const Spec& spec, const model::Problem* problem) {
  switch (metric.rows) {
    case Rows::per_coordinate:
      return spec.dim;
    case Rows::per_pair:
      return spec.dim * (spec.dim + 1) / 2;
    case Rows::per_quantile:
      return spec.dim * std::ssize(spec.quantiles);
    case Rows::per_mode:
      return problem != nullptr && problem->target.mixture ? problem->target.mixture->centres.rows : 1;
    case Rows::one:
      break;
  }
  return 1;
}

std::string label_of(const Metric& metric, const Spec& spec, Index row) {
  const std::string_view name = metric.entry.name;
  if (metric.rows == Rows::one) return std::string(name);
  if (metric.rows == Rows::per_quantile)
    return fmt::format("quantile_{}[{}]", spec.quantiles[row / spec.dim], row % spec.dim);
  if (metric.rows != Rows::per_pair) return fmt::format("{}[{}]", name, row);
  const auto i = Index((std::sqrt(8 * double(row) + 1) - 1) / 2);
  return fmt::format("{}[{}][{}]", name, i, row - i * (i + 1) / 2);
}

Kind kind_of(const Metric& metric, Estimators& estimators) {
  if (!metric.distance) return metric.kind;
  const Distance distance = metric.distance(estimators.spec());
  if (!is_to_sample(estimators.problem())) return estimators.to_target().kind(distance);
  return distance.family == Distance::Family::wasserstein && estimators.spec().dim == 1 ? Kind::exact
                                                                                        : Kind::lower_bound;
}

bool uses_reference(const Metric& metric, const Spec& spec, const model::Problem* problem) {
  if (metric.input == Input::reference_moments) return !has_exact_moments(problem);
  if (metric.input != Input::target) return metric.input == Input::reference;
  return is_to_sample(problem) || (!problem->keeps_symmetry() && spec.dim > 1);
}

const Side* used_reference(const Metric& metric, const Estimators& estimators) {
  return uses_reference(metric, estimators.spec(), estimators.problem()) ? estimators.known_reference() : nullptr;
}

/// What the rows of each side are worth; empty if they are independent.
std::string dependence_remark(const Metric& metric, const Estimators& estimators) {
  if (metric.input == Input::draws || metric.input == Input::history) return "";
  std::string remark;
  const auto add = [&](const Side& side, const char* whose) {
    if (!side.dependence.exists()) return;
    remark +=
        fmt::format(" ({} {} dependent rows are worth {:.0f} draws)", whose, side.even.rows, side.effective_rows());
  };
  add(estimators.sample(), "the sample's");
  if (const Side* reference = used_reference(metric, estimators)) add(*reference, "the reference's");
  return remark;
}

/// What rests on the rows that weights leave by chance, and how many those are; empty if nothing does.
std::string thinning_remark(const Metric& metric, Estimators& estimators, Kind kind) {
  const bool is_value_exact = metric.takes_weights || (metric.distance && kind == Kind::exact);
  if (metric.takes_weights && !metric.thins_for_errors) return "";
  std::string counts;
  const auto count = [&](const Side& side) {
    if (side.is_weighted())
      counts += fmt::format("{}{} of {}", counts.empty() ? "" : " and ", side.even.rows, side.given.points.rows);
  };
  count(estimators.sample());
  if (const Side* reference = used_reference(metric, estimators)) count(*reference);
  if (counts.empty()) return "";
  return fmt::format(" ({}rows thinned by weight to {})", is_value_exact ? "error and floor from " : "", counts);
}

Readings read(const Metric& metric, Estimators& estimators, bool diverged) {
  const auto all_missing = [&](const char* reason) {
    return Readings(count_rows(metric, estimators.spec(), estimators.problem()), {.method = reason});
  };
  if (diverged) return all_missing("diverged");
  if (metric.rows == Rows::per_mode && !estimators.chains().problem->target.mixture)
    return all_missing("needs a mixture");
  try {
    return estimate_allowing_for_dependence(metric, estimators);
  } catch (const Unavailable& reason) {
    return all_missing(reason.what());
  }
}

std::optional<double> unless_missing(double value) { return std::isnan(value) ? std::nullopt : std::optional(value); }

}  // namespace

Measurer::Measurer(backend::Device& device, const Spec& spec, const Side& sample, ReferenceMaker make_reference,
                   std::optional<Chains> chains)
    : estimators_(std::make_unique<Estimators>(device, spec, sample, std::move(make_reference), std::move(chains))) {
  if (!spec.reference.empty()) estimators_->reference();
}

Measurer::~Measurer() = default;

std::vector<Estimate> Measurer::measure(const std::vector<std::string>& names, Index steps_taken, bool known_diverged) {
  const gpu::Phase phase("mixula measure");
  const Spec& spec = estimators_->spec();
  const model::Problem* problem = estimators_->problem();
  check_metrics(names, spec, problem);
  backend::Sampler* sampler = problem != nullptr ? estimators_->chains().sampler : nullptr;
  const bool diverged =
      estimators_->sample().even.group.any(known_diverged || (sampler != nullptr && sampler->divergence().count > 0));
  estimators_->begin_measurement(steps_taken);
  if (!diverged) estimators_->examine_rows();
  Index count = 0;
  for (const std::string& name : names) count += count_rows(metric_named(name), spec, problem);
  std::vector<Estimate> estimates;
  estimates.reserve(count);
  for (const std::string& name : names) {
    const Metric& metric = metric_named(name);
    const Kind kind = kind_of(metric, *estimators_);
    const std::string remark = thinning_remark(metric, *estimators_, kind) + dependence_remark(metric, *estimators_);
    Index row = 0;
    for (Reading& reading : read(metric, *estimators_, diverged)) {
      if (reading.is_capped) reading.method += " (capped by the bins)";
      estimates.push_back({label_of(metric, spec, row++), unless_missing(reading.value),
                           unless_missing(reading.standard_error), unless_missing(reading.floor),
                           reading.kind.value_or(kind), std::move(reading.method) + (diverged ? "" : remark)});
    }
  }
  return estimates;
}

void Measurer::record_draw() { estimators_->history().record(); }

void Measurer::forget_past() { estimators_->forget_past(); }

void Measurer::adopt_states() {
  forget_past();
  estimators_->distrust_rows();
}

Past Measurer::past() const { return estimators_->past(); }

std::vector<backend::ChainArray> Measurer::carried() {
  return past().draws > 0 ? estimators_->history().carried() : std::vector<backend::ChainArray>();
}

void Measurer::resume(const Past& past) {
  if (past.start_is_forgotten) forget_past();
  // Nothing but restored states makes such a problem forget its start.
  if (past.start_is_forgotten && estimators_->problem()->keeps_symmetry()) estimators_->distrust_rows();
  if (past.draws > 0) estimators_->history().resume(past.draws);
}

void check_metrics(const std::vector<std::string>& names, const Spec& spec, const model::Problem* problem) {
  for (const std::string& name : names) {
    const Input input = metric_named(name).input;
    require(std::ranges::count(names, name) == 1, "metrics", name, "is listed twice");
    require(problem != nullptr || (input != Input::potential && input != Input::gradients && input != Input::history),
            "metrics", name, "needs a potential and its chains; use mixula measure or mixula run");
    require(spec.dim <= most_fitted_dim || (input != Input::covariance && input != Input::reference_moments), "metrics",
            name, fmt::format("needs a covariance, which is fitted up to dim = {}", most_fitted_dim));
  }
}

std::vector<std::string> users_of_reference(const Spec& spec, const model::Problem* problem) {
  std::vector<std::string> names;
  std::ranges::copy_if(spec.metrics, std::back_inserter(names),
                       [&](const std::string& name) { return uses_reference(metric_named(name), spec, problem); });
  return names;
}

bool uses_draws(const Spec& spec) {
  return std::ranges::any_of(spec.metrics, [](const std::string& name) {
    const Input input = metric_named(name).input;
    return input == Input::draws || input == Input::history;
  });
}

double bytes_for_estimates(const Spec& spec, const model::Problem* problem) {
  double rows = 0;
  for (const std::string& name : spec.metrics) rows += double(count_rows(metric_named(name), spec, problem));
  return rows * (sizeof(Estimate) + 136);
}

double bytes_for_measuring(const Spec& spec, const model::Problem* problem, const Spread& all, Index reference_rows) {
  const Matrix& states = all.own;
  const auto chains = double(states.rows);
  const auto dim = double(states.columns);
  const double state_bytes = chains * dim * states.scalar_bytes;
  double bytes = 160 * dim + (spec.burn_in ? (ChainHistory::copies + 0.5) * 8 * chains * dim : 0);
  double scratch = 32 * chains + (problem != nullptr && problem->target.separable ? 2 * state_bytes : 0);
  double of_gradients = 0;
  double of_squares = 0;
  for (const std::string& name : spec.metrics) {
    const Metric& metric = metric_named(name);
    const auto rows = double(count_rows(metric, spec, problem));
    if (metric.rows == Rows::per_mode) bytes += 16 * chains * rows;
    if (metric.input == Input::covariance || metric.input == Input::reference_moments) of_squares = 28 * 8 * dim * dim;
    if (metric.rows == Rows::per_quantile) scratch += 2 * state_bytes;
    if (metric.input == Input::gradients) of_gradients = 2 * state_bytes + 64 * chains;
  }
  if (problem == nullptr || problem->start.sample || spec.superchain_size > 1) {
    // At most every other row is kept apart, with its gradient.
    bytes += double(all.whole_extents().bytes()) / 2 + of_gradients / 2;
    scratch = std::max(scratch, bytes_for_dependence(all.whole_extents()));
  }
  bytes += of_gradients + of_squares + bytes_for_estimates(spec, problem);
  if (spec.reference.empty() && users_of_reference(spec, problem).empty())
    return bytes + std::min(measuring_allowance(states), scratch);
  const Matrix reference = backend::extents(reference_rows, states.columns, states.scalar_bytes);
  const double copies = (spec.reference_weights.empty() ? 1 : 2) + (spec.reference.empty() ? 0 : 0.5);
  // Exact draws are dealt out like the chains. Each rank holds any other reference, and one view of everything.
  const bool is_dealt_out = all.is_split() && spec.reference.empty() && problem->target.has_draws();
  if (all.is_split()) bytes += 8 * double(all.rows);
  return bytes + copies * (is_dealt_out ? chains : double(reference_rows)) * dim * states.scalar_bytes +
         FittedProjection::bytes_for(all.whole_extents(), reference) +
         std::max(measuring_allowance(states), 16 * double(reference_rows + all.rows));
}

double cost_of_measuring(const Spec& spec, const model::Problem* problem) {
  constexpr double to_sort = 200;
  constexpr double most_views = 128;
  const auto rows = double(spec.chains);
  const auto dim = double(spec.dim);
  const double paired_rows = std::min(rows, double(spec.subsample.value_or(KernelDistance::usual_rows)));
  double cost = 0;
  for (const std::string& name : spec.metrics) {
    const Metric& metric = metric_named(name);
    double each_row = 10 * dim + (metric.distance ? to_sort : 0);
    if (uses_reference(metric, spec, problem) || metric.rows == Rows::per_quantile) {
      each_row += std::min(dim, most_views) * (dim + to_sort);
    }
    if (metric.input == Input::covariance || metric.input == Input::reference_moments) each_row += dim * dim / 2;
    if (metric.input == Input::potential || metric.input == Input::gradients) each_row += problem->target.functor.cost;
    cost += rows * each_row + metric.passes_over_pairs * paired_rows * paired_rows * (dim + 10) / 2;
  }
  return cost;
}

}  // namespace mixula::metrics
