#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/design.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

using potentials::LinearRegression;
using potentials::LogisticRegression;
using potentials::WeightPrior;
using Scale = LinearRegression::Scale;

WeightPrior read_prior(Parameters& parameters) {
  const std::string& kind = parameters.choice("prior", {"flat", "normal", "laplace", "bridge"});
  if (kind != "bridge") parameters.forbid("q", "only prior = bridge takes it");
  if (kind == "flat") {
    parameters.forbid("prior_scale", "a flat prior has none; set prior = normal, laplace or bridge");
    return {0, 2};
  }
  const double q = kind == "bridge" ? parameters.positive("q", 1.5) : (kind == "normal" ? 2 : 1);
  return {1 / parameters.positive("prior_scale", 1), q};
}

void require_proper(const Parameters& parameters, bool holds, const std::string& cause) {
  parameters.require(holds, "prior",
                     cause + ", so the posterior cannot be normalised; use prior = normal, or fewer predictors");
}

void require_independent(const Parameters& parameters, const Design& design, const Dense& reduction) {
  const Dense& x = design.predictors;
  require_proper(parameters, x.rows >= x.columns, fmt::format("{} rows cannot fix {} weights", x.rows, x.columns));
  const Index dependent = first_dependent_column(reduction);
  if (dependent >= x.columns) return;
  require_proper(parameters, false,
                 fmt::format("'{}' is a combination of the predictors before it{}", design.names[dependent],
                             design.names.front() == "intercept" ? " and the added intercept" : ""));
}

Target logistic(Parameters& parameters, Design design, const WeightPrior& prior) {
  for (const char* name : {"sigma", "sigma_prior", "sigma_prior_scale"}) {
    parameters.forbid(name, "only family = linear takes it");
  }
  if (prior.inverse_scale == 0) {
    require_independent(parameters, design, reduction_of(design));
    require_proper(parameters, !is_separated(design), "the predictors separate some responses perfectly");
  }
  return target_with_tables(
      "LogisticRegression", [prior, data = std::make_shared<Design>(std::move(design))](Tables& tables) {
        return LogisticRegression{{}, tables.place_rows(data->predictors, data->responses, false), prior};
      });
}

void read_scale(Parameters& parameters, LinearRegression& model) {
  if (parameters.has("sigma")) {
    for (const char* name : {"sigma_prior", "sigma_prior_scale"}) parameters.forbid(name, "sigma is given as known");
    model.scale = Scale::known;
    model.log_width = std::log(parameters.positive("sigma", 1));
  } else if (parameters.choice("sigma_prior", {"flat", "half-cauchy"}) == "flat") {
    parameters.forbid("sigma_prior_scale", "a flat prior has none; set sigma_prior = half-cauchy");
    model.scale = Scale::flat;
  } else {
    model.scale = Scale::half_cauchy;
    model.log_width = std::log(parameters.positive("sigma_prior_scale", 1));
  }
}

/// The likelihood depends on the data through their QR reduction alone, which has a row for each weight.
Target linear(Parameters& parameters, const Design& design, const WeightPrior& prior, bool samples_rows) {
  const Index rows = design.predictors.rows;
  const Index weights = design.predictors.columns;
  LinearRegression model{{}, {}, prior, Scale::known, 0, double(rows), 0};
  read_scale(parameters, model);
  const Dense reduction = reduction_of(design);
  const bool flat = prior.inverse_scale == 0;
  if (flat) require_independent(parameters, design, reduction);
  if (model.scale != Scale::known) {
    const bool fits_exactly = rows > weights && first_dependent_column(reduction) == weights;
    parameters.require(!fits_exactly, "response", "the predictors fit it exactly, which leaves sigma at 0; give sigma");
    parameters.require(
        model.scale != Scale::flat || rows > 1 + (flat ? weights : 0), "sigma_prior",
        fmt::format("{} rows are too few to normalise the posterior; use half-cauchy, or give sigma", rows));
  }

  const Dense& source = samples_rows ? design.predictors : reduction;
  const auto matrix = std::make_shared<Dense>(
      Dense{samples_rows ? rows : std::min(rows, weights), weights + (model.scale == Scale::known ? 0 : 1)});
  std::vector<double> responses(matrix->rows);
  for (Index i = 0; i < matrix->rows; ++i) {
    std::ranges::copy(source.row(i).first(weights), matrix->row(i).begin());
    responses[i] = samples_rows ? design.responses[i] : reduction(i, weights);
  }
  if (!samples_rows && rows > weights) model.unexplained = std::pow(reduction(weights, weights), 2) / 2;
  return target_with_tables("LinearRegression", [=](Tables& tables) {
    LinearRegression placed = model;
    placed.data = tables.place_rows(*matrix, responses, !samples_rows);
    return placed;
  });
}

}  // namespace

Target regression(Parameters& parameters, Request& request) {
  static_cast<void>(parameters.text("family"));
  const bool is_linear = parameters.choice("family", {"logistic", "linear"}) == "linear";
  const WeightPrior prior = read_prior(parameters);
  if (is_linear) parameters.forbid("success", "only family = logistic takes it");
  Design design = read_design(parameters, !is_linear);
  std::string note = std::move(design.note);
  const Index rows = design.predictors.rows;
  std::vector<std::string> names = design.names;
  if (is_linear && !parameters.has("sigma")) names.emplace_back("log_sigma");
  parameters.imply_dim("data", Index(names.size()), request.dim);

  Target target = is_linear ? linear(parameters, design, prior, request.samples_rows)
                            : logistic(parameters, std::move(design), prior);
  // Without batches, a linear model reads only its QR reduction.
  const Index rows_read = is_linear && !request.samples_rows ? std::min(rows, request.dim) : rows;
  target.functor.cost = double(rows_read) * double(2 * request.dim + 30);
  target.data_rows = rows;
  target.note = std::move(note);
  target.coordinate_names = std::move(names);
  return target;
}

}  // namespace mixula::model
