// The potentials whose draws are a map of one Gaussian: gaussian, funnel and banana.
#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "model/affine.hpp"
#include "model/covariance.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

namespace p = potentials;
using backend::Device;
using backend::Matrix;

DrawFromNormals drawn_by(Affine map, std::function<void(Device&, const Matrix&)> bend = {}) {
  return [map = std::move(map), bend = std::move(bend)](Device& device, const Matrix& x, const auto& /*more_normals*/) {
    PlacedAffine(device, map, x.scalar_bytes).apply(x, x);
    if (bend) bend(device, x);
  };
}

Affine widening_the_first(double sigma, Index dim) {
  std::vector<double> scales(dim, 1);
  scales.front() = sigma;
  return Affine::scaling(scales, std::vector<double>(dim));
}

Target diagonal_gaussian(const std::vector<double>& mean, const std::vector<double>& variances) {
  const auto dim = Index(mean.size());
  Dense table{2, dim};
  std::vector<double> scales(dim);
  for (Index j = 0; j < dim; ++j) {
    table(0, j) = mean[j];
    table(1, j) = 1 / variances[j];
    scales[j] = std::sqrt(variances[j]);
  }
  Target target = target_with_tables("DiagonalGaussian",
                                     [table](Tables& tables) { return p::DiagonalGaussian{{}, tables.place(table)}; });
  target.smoothness = std::max(1.0, std::ranges::max(table.row(1)));
  target.draw = drawn_by(Affine::scaling(scales, mean));
  return target;
}

double largest_eigenvalue(const Dense& a) {
  Dense direction{a.rows, 1};
  for (Index j = 0; j < a.rows; ++j) direction(j, 0) = std::sin(double(j * j + 1));
  double length = 1;
  for (int round = 0; round < 100; ++round) {
    direction = product(a, direction);
    length = std::sqrt(gram(direction)(0, 0));
    for (double& entry : direction.values) entry /= length;
  }
  return length;
}

Target dense_gaussian(const Parameters& parameters, const std::vector<double>& mean, const Dense& covariance) {
  const Dense precision = inverse(covariance).value();
  const std::optional<Dense> factor = cholesky_factor(precision);
  parameters.require(factor.has_value(), "covariance", "is too nearly singular to invert");
  const std::vector<double> responses = product(factor.value(), {covariance.rows, 1, mean}).values;
  Target target = target_with_tables("DenseGaussian", [factor = factor.value(), responses](Tables& tables) {
    return p::DenseGaussian{{}, tables.place_rows(factor, responses, true)};
  });
  target.functor.cost = double(covariance.values.size());
  target.smoothness = std::max(1.0, largest_eigenvalue(precision));
  target.draw = drawn_by({std::vector<double>(mean.size()), transposed(cholesky_factor(covariance).value()), mean});
  return target;
}

}  // namespace

Target gaussian(Parameters& parameters, Request& request) {
  Dense covariance{1, 1};
  if (parameters.has("covariance")) {
    parameters.forbid("sigma", "give sigma or covariance, not both");
    covariance = read_covariance(parameters, "covariance", request.dim);
  } else {
    covariance(0, 0) = std::pow(parameters.positive("sigma", 1), 2);
  }
  const std::vector<double>& given = parameters.list("mean", 0.0);
  if (given.size() > 1) parameters.imply_dim("mean", Index(given.size()), request.dim);
  const Index dim = request.known_dim();
  parameters.require_one_or_each("mean", dim, "coordinates");

  const auto is_uniform = [](const auto& values) { return std::ranges::min(values) == std::ranges::max(values); };
  if (covariance.rows == 1 && is_uniform(covariance.values) && is_uniform(given)) {
    return isotropic_gaussian(covariance(0, 0), given.front());
  }
  const std::vector<double> mean = parameters.each("mean", 0, dim, "coordinates");
  if (covariance.rows > 1) return dense_gaussian(parameters, mean, covariance);
  std::vector<double> variances = covariance.values;
  variances.resize(dim, covariance(0, 0));
  return diagonal_gaussian(mean, variances);
}

Target funnel(Parameters& parameters, Request& request) {
  require(request.dim >= 2, "dim", request.dim, "a funnel needs at least 2");
  const double sigma = parameters.positive("sigma", 3);
  return {.functor = functor_of(p::Funnel{{}, 1 / (sigma * sigma)}, "Funnel"),
          .tail_exponent = 1,
          .draw = drawn_by(widening_the_first(sigma, request.dim), [](Device& device, const Matrix& x) {
            device.map(x.rows, x.columns, backend::OpenFunnel{x});
          })};
}

Target banana(Parameters& parameters, Request& request) {
  require(request.dim >= 2, "dim", request.dim, "a banana needs at least 2");
  const double sigma = parameters.positive("sigma", 10);
  const p::Banana potential{{}, sigma * sigma, parameters.number("bend", 0.03)};
  return {.functor = functor_of(potential, "Banana"),
          .tail_exponent = 1,
          .draw = drawn_by(widening_the_first(sigma, request.dim), [potential](Device& device, const Matrix& x) {
            device.map(x.rows, 1, backend::BendBanana{x, potential.bend, potential.variance});
          })};
}

}  // namespace mixula::model
