#include "theory/gaussian_axes.hpp"

#include <algorithm>

namespace mixula::theory {

std::vector<Axis> gaussian_axes(const model::Problem& problem) {
  const Component& potential = problem.spec.potential;
  if (potential.name != "gaussian") return {};
  const Index dim = problem.spec.dim;
  const auto given = potential.parameters.find("covariance");
  const Parameter covariance = given != potential.parameters.end()
                                   ? given->second
                                   : Parameter(std::pow(potential.parameters.at("sigma").values.front(), 2));
  std::vector<double> variances = covariance.values;
  std::vector<double> mean = potential.parameters.at("mean").values;
  std::vector<double> start = problem.start.from_target ? mean : problem.start.mean;
  if (variances.size() == 1 && mean.size() == 1 && start.size() == 1) {
    return {{double(dim), variances[0], mean[0], start[0]}};
  }
  for (std::vector<double>* values : {&mean, &start}) values->resize(dim, double{values->front()});
  if (covariance.columns > 0) {
    model::Spectrum spectrum = model::spectrum_of({dim, dim, variances});
    variances = std::move(spectrum.values);
    for (std::vector<double>* values : {&mean, &start}) *values = product({1, dim, *values}, spectrum.vectors).values;
  }
  variances.resize(dim, double{variances.front()});
  std::vector<Axis> axes;
  for (Index j = 0; j < dim; ++j) {
    const bool is_as_last =
        j > 0 && variances[j] == variances[j - 1] && mean[j] == mean[j - 1] && start[j] == start[j - 1];
    if (!is_as_last) axes.push_back({0, variances[j], mean[j], start[j]});
    axes.back().count += 1;
  }
  return axes;
}

}  // namespace mixula::theory
