// The table of metrics.
#include "metrics/measurer.hpp"

#include <cmath>

#include "input/checks.hpp"
#include "metrics/reference_distances.hpp"
#include "metrics/target_distances.hpp"

namespace mixula::metrics {

using backend::Matrix;
using Family = Distance::Family;

struct Estimators {
  Estimators(backend::Device& device, backend::Sampler& stepper, backend::Functor functor,
             const model::Problem& problem, const Matrix& states)
      : workspace(device),
        context{device, workspace, problem, states},
        sampler(&stepper),
        potential(std::move(functor)),
        to_target(context) {}

  [[nodiscard]] const Spec& spec() const { return context.problem.spec; }

  ReferenceDistances& to_reference() {
    if (!reference) reference.emplace(context);
    return *reference;
  }

  backend::Evaluator& evaluator() {
    if (!made_evaluator) made_evaluator = context.device.stepping().make_evaluator(context.states, potential);
    return *made_evaluator;
  }

  backend::Workspace workspace;
  Context context;
  backend::Sampler* sampler;
  backend::Functor potential;
  std::unique_ptr<backend::Evaluator> made_evaluator;
  Index steps_taken = 0;
  TargetDistances to_target;
  std::optional<ReferenceDistances> reference;
};

namespace {

using Readings = std::vector<Reading>;

template <Reading (ColumnMoments::*Read)() const>
Readings by_coordinate(Estimators& estimators) {
  Readings readings;
  readings.reserve(estimators.spec().dim);
  for (const ColumnMoments& column : column_moments(estimators.context, estimators.context.states)) {
    readings.push_back((column.*Read)());
  }
  return readings;
}

Readings mean_over_chains(Estimators& estimators, const std::function<void(const Matrix&)>& fill) {
  return {moments_of(estimators.context, estimators.context.states.rows, fill).mean_reading()};
}

void write_squared_norms(const Context& context, const Matrix& values) {
  const Matrix& x = context.states;
  context.device.sum_rows(x.rows, x.columns, backend::SquaredDistance{x, nullptr}, values);
}

Readings r2(Estimators& estimators) {
  return mean_over_chains(estimators, [&](const Matrix& values) { write_squared_norms(estimators.context, values); });
}

Readings m_s(Estimators& estimators) {
  return mean_over_chains(estimators, [&](const Matrix& values) {
    write_squared_norms(estimators.context, values);
    const double exponent = estimators.spec().moment_order / 2;
    estimators.context.device.map(values.rows, 1, backend::RaiseToPower{values, 1, exponent, values});
  });
}

Readings energy(Estimators& estimators) {
  return mean_over_chains(estimators, [&](const Matrix& values) {
    estimators.evaluator().evaluate(estimators.context.states, values.as<double>(), nullptr);
  });
}

Readings acceptance(Estimators& estimators) {
  if (estimators.steps_taken == 0) return {{.method = "no steps yet"}};
  const Matrix accepted{estimators.sampler->accepted(), estimators.context.states.rows};
  if (accepted.data == nullptr) return {{1, 0, missing, "the scheme never rejects"}};
  const Reading count = column_moments(estimators.context, accepted).front().mean_reading();
  return {count.times(1 / double(estimators.steps_taken)).by("share of all steps so far")};
}

bool has_reference(const model::Problem& problem) {
  return !problem.spec.reference.empty() || problem.target.has_draws();
}

constexpr const char* no_reference = "this potential has no exact draws; set reference";

Readings sliced_w2(Estimators& estimators) {
  if (!has_reference(estimators.context.problem)) return {{.method = no_reference}};
  return {estimators.to_reference().sliced_w2()};
}

/// A metric is either a distance, whose estimator and kind follow from the problem, or exact with its own estimator.
struct Row {
  CatalogEntry entry;
  Readings (*estimate)(Estimators&) = nullptr;
  Distance (*distance)(const Spec&) = nullptr;
  bool per_coordinate = false;
};

Row distance_row(CatalogEntry entry, Distance (*distance)(const Spec&)) {
  return {std::move(entry), nullptr, distance};
}

const std::vector<Row>& table() {
  static const std::vector<Row> rows{
      {{"mean", "E x_j, a row for each coordinate"}, by_coordinate<&ColumnMoments::mean_reading>, nullptr, true},
      {{"variance", "Var x_j, a row for each coordinate"},
       by_coordinate<&ColumnMoments::variance_reading>,
       nullptr,
       true},
      {{"r2", "E |x|^2"}, r2},
      {{"m_s", "E (1 + |x|^2)^(s/2), s = moment_order"}, m_s},
      {{"energy", "E U(x)"}, energy},
      {{"acceptance", "the share of steps so far that mala accepted"}, acceptance},
      distance_row({"kl", "KL(chains | target)"}, [](const Spec&) { return Distance{Family::kl}; }),
      distance_row({"tv", "total variation to the target, from below"},
                   [](const Spec&) { return Distance{Family::tv}; }),
      distance_row({"w1", "Wasserstein distance of order 1"},
                   [](const Spec&) {
                     return Distance{Family::wasserstein, 1};
                   }),
      distance_row({"w2", "Wasserstein distance of order 2, not squared"},
                   [](const Spec&) {
                     return Distance{Family::wasserstein, 2};
                   }),
      distance_row({"w_beta", "Wasserstein distance of order beta"},
                   [](const Spec& spec) {
                     return Distance{Family::wasserstein, *spec.beta};
                   }),
      {{"sliced_w2", "root mean square of W2 along random directions, to the reference sample"}, sliced_w2},
  };
  return rows;
}

bool is_to_sample(const Distance& distance, const model::Problem& problem) {
  return distance.family == Family::wasserstein && (!problem.spec.reference.empty() || !problem.target.has_profile());
}

Kind kind_of(const Row& row, const Estimators& estimators) {
  if (row.distance == nullptr) return Kind::exact;
  const Spec& spec = estimators.spec();
  const Distance distance = row.distance(spec);
  const model::Problem& problem = estimators.context.problem;
  if (is_to_sample(distance, problem)) return spec.dim == 1 ? Kind::exact : Kind::lower_bound;
  return problem.target.has_profile() ? estimators.to_target.kind(distance) : Kind::lower_bound;
}

Readings read(const Row& row, Estimators& estimators) {
  if (row.distance == nullptr) return row.estimate(estimators);
  const Distance distance = row.distance(estimators.spec());
  const model::Problem& problem = estimators.context.problem;
  if (is_to_sample(distance, problem)) {
    if (!has_reference(problem)) return {{.method = no_reference}};
    return {estimators.to_reference().wasserstein(distance.order)};
  }
  if (!problem.target.has_profile()) return {{.method = "needs a radial or separable potential"}};
  return {estimators.to_target.estimate(distance)};
}

Index count_estimates(const std::vector<std::string>& names, Index dim) {
  Index count = 0;
  for (const std::string& name : names) count += row_named(table(), "metric", name).per_coordinate ? dim : 1;
  return count;
}

std::optional<double> unless_missing(double value) { return std::isnan(value) ? std::nullopt : std::optional(value); }

}  // namespace

Measurer::Measurer(backend::Device& device, backend::Sampler& sampler, const backend::Functor& potential,
                   const model::Problem& problem, const Matrix& states)
    : estimators_(std::make_unique<Estimators>(device, sampler, potential, problem, states)) {
  if (!problem.spec.reference.empty()) estimators_->to_reference();
}

Measurer::~Measurer() = default;

std::vector<Estimate> Measurer::measure(const std::vector<std::string>& names, Index steps_taken) {
  estimators_->steps_taken = steps_taken;
  check_names(names);
  const bool diverged = estimators_->sampler->divergence().count > 0;
  estimators_->to_target.forget_states();
  std::vector<Estimate> estimates;
  estimates.reserve(count_estimates(names, estimators_->spec().dim));
  for (const std::string& name : names) {
    const Row& row = row_named(table(), "metric", name);
    const Kind kind = kind_of(row, *estimators_);
    Readings readings = diverged ? Readings(row.per_coordinate ? estimators_->spec().dim : 1, {.method = "diverged"})
                                 : read(row, *estimators_);
    for (std::size_t j = 0; j < readings.size(); ++j) {
      Reading& reading = readings[j];
      estimates.push_back({row.per_coordinate ? fmt::format("{}[{}]", name, j) : name, unless_missing(reading.value),
                           unless_missing(reading.standard_error), unless_missing(reading.floor), kind,
                           std::move(reading.method)});
    }
  }
  return estimates;
}

void Measurer::forget_start() { estimators_->to_target.forget_start(); }

void check_names(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    static_cast<void>(row_named(table(), "metric", name));
    require(std::ranges::count(names, name) == 1, "metrics", name, "is listed twice");
  }
}

double bytes_for_measuring(const model::Problem& problem, const Matrix& states) {
  const Spec& spec = problem.spec;
  const auto chains = double(states.rows);
  const auto dim = double(states.columns);
  const double per_column = 160 * dim + double(count_estimates(spec.metrics, spec.dim)) * sizeof(Estimate);
  const auto uses_sample = [&](const std::string& name) {
    const Row& row = row_named(table(), "metric", name);
    return name == "sliced_w2" || (row.distance != nullptr && is_to_sample(row.distance(spec), problem));
  };
  if (spec.reference.empty() && !(has_reference(problem) && std::ranges::any_of(spec.metrics, uses_sample))) {
    const double pooled = problem.target.separable ? 2 * chains * dim * states.scalar_bytes : 0;
    return per_column + std::min(measuring_allowance(states), 32 * chains + pooled);
  }
  const auto rows = double(ReferenceDistances::extents_for(problem).rows);
  return per_column + rows * dim * states.scalar_bytes + std::max(measuring_allowance(states), 16 * (rows + chains));
}

std::vector<CatalogEntry> metric_entries() { return entries_of(table()); }

}  // namespace mixula::metrics
