#include "model/target_laws.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <cmath>

namespace mixula::model {
namespace {

double log_cosh(double s) {
  const double half = std::sinh(s / 2);
  return std::log1p(2 * half * half);
}

LogDensity log_radius_density(const Target& target, Index dim) {
  return [profile = target.profile, dim](double s) { return double(dim) * s - profile(std::exp(s)); };
}

std::optional<TabulatedLaw> radius_law(const Target& target, Index dim) {
  const LogDensity density = log_radius_density(target, dim);
  return TabulatedLaw::tabulate({.logarithmic = true}, density, find_modes(density, target.may_have_far_wells));
}

std::optional<TabulatedLaw> coordinate_law(const Target& target) {
  const LogDensity of_size = log_radius_density(target, 1);
  const std::vector<double> size_modes = find_modes(of_size, target.may_have_far_wells);
  const std::optional<TabulatedLaw> size = TabulatedLaw::tabulate({.logarithmic = true}, of_size, size_modes);
  if (!size) return std::nullopt;
  const double width = 2 * size->value_at_score(0);
  std::vector<double> modes{0};
  for (const double mode : size_modes) {
    const double position = std::asinh(std::exp(mode) / width);
    modes.insert(modes.end(), {-position, position});
  }
  const auto density = [profile = target.profile, width](double s) {
    return log_cosh(s) - profile(width * std::sinh(s));
  };
  return TabulatedLaw::tabulate({.centre = target.centre, .width = width}, density, modes);
}

}  // namespace

TargetLaws tabulate_laws(const Target& target, const Component& potential, Index dim) {
  const auto checked = [&](std::optional<TabulatedLaw> law) {
    if (law) return *std::move(law);
    std::string values;
    for (const auto& [name, value] : potential.parameters)
      values += fmt::format("potential.{} = {}, ", name, to_text(value));
    throw InputError(
        fmt::format("{}dim = {}: the density cannot be normalised within the range of float64", values, dim));
  };
  TargetLaws laws;
  if (target.radial || dim == 1) {
    laws.radius = checked(radius_law(target, dim));
    laws.coordinate_sd = std::sqrt(laws.radius->mean_square() / double(dim));
  }
  if (target.separable || dim == 1) {
    laws.coordinate = checked(coordinate_law(target));
    laws.coordinate_sd = std::sqrt(laws.coordinate->mean_square());
  }
  return laws;
}

TabulatedLaw cotangent_law(Index dim) {
  return TabulatedLaw::tabulate({}, [dim](double s) { return -double(dim - 1) * log_cosh(s); }, {0}).value();
}

}  // namespace mixula::model
