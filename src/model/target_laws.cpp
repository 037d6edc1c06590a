#include "model/target_laws.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>

#include "model/special.hpp"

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
  return TabulatedLaw::tabulate({.logarithmic = true}, density, modes_of_log_size(target, density));
}

/// The chart is centred on `centre`, from which the profile's argument is measured.
std::optional<TabulatedLaw> uneven_law(const std::function<double(double)>& profile, double centre,
                                       const std::vector<double>& narrow_features) {
  std::vector<double> offsets{0};
  for (const double side : {-1.0, 1.0}) {
    for (const double mode : find_modes([&](double s) { return s - profile(side * std::exp(s)); }, true)) {
      offsets.push_back(side * std::exp(mode));
    }
  }
  if (offsets.size() == 1) return std::nullopt;
  const auto log_mass_near = [&](double offset) { return std::log(std::abs(offset)) - profile(offset); };
  const double width = std::abs(*std::ranges::max_element(offsets.begin() + 1, offsets.end(), {}, log_mass_near));
  offsets.append_range(narrow_features);
  for (double& offset : offsets) offset = std::asinh(offset / width);
  const auto density = [profile, width](double s) { return log_cosh(s) - profile(width * std::sinh(s)); };
  return TabulatedLaw::tabulate({.centre = centre, .width = width}, density, offsets);
}

/// Read from how far the quantiles spread between two far scores. A light tail gives a large number.
double tail_index_of(const TabulatedLaw& law) {
  double index = std::numeric_limits<double>::infinity();
  for (const double side : {-1.0, 1.0}) {
    const double spread =
        (law.value_at_score(8 * side) - law.chart().centre) / (law.value_at_score(7 * side) - law.chart().centre);
    if (spread > 1) index = std::min(index, std::log(normal_cdf(-7) / normal_cdf(-8)) / std::log(spread));
  }
  return index;
}

std::optional<TabulatedLaw> coordinate_law(const Target& target) {
  if (!target.even) return uneven_law(target.profile, target.centre, target.narrow_features);
  const LogDensity of_size = log_radius_density(target, 1);
  const std::vector<double> size_modes = modes_of_log_size(target, of_size);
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

std::vector<double> modes_of_log_size(const Target& target, const LogDensity& density) {
  std::vector<double> modes = find_modes(density, target.may_have_far_wells);
  for (const double feature : target.narrow_features) modes.push_back(std::log(std::abs(feature)));
  return modes;
}

TargetLaws tabulate_laws(const Target& target, const Component& potential, Index dim) {
  const auto checked = [&](std::optional<TabulatedLaw> law) {
    if (law) return *std::move(law);
    std::string values;
    for (const auto& [name, value] : potential.parameters)
      values += fmt::format("potential.{} = {}, ", name, to_text(value));
    throw InputError(fmt::format(
        "{}dim = {}: the density cannot be normalised within the range of float64, or is too rough to integrate",
        values, dim));
  };
  TargetLaws laws;
  if (!target.has_profile()) return laws;
  if (target.radial || (dim == 1 && target.even)) {
    laws.radius = checked(radius_law(target, dim));
    laws.coordinate_sd = std::sqrt(laws.radius->mean_square() / double(dim));
  }
  if (target.separable || dim == 1) {
    laws.coordinate = checked(coordinate_law(target));
    laws.coordinate_sd = std::sqrt(laws.coordinate->mean_square());
  }
  const TabulatedLaw& law = laws.radius ? *laws.radius : laws.coordinate.value();
  // A power tail reads a little off its index. Any power of r in U, however small, leaves every moment finite.
  if (target.tail_exponent < 0.01) laws.first_infinite_moment = 0.999 * tail_index_of(law);
  if (laws.first_infinite_moment <= 2) {
    laws.coordinate_sd = (law.value_at_score(1) - law.chart().centre) / (laws.radius ? std::sqrt(dim) : 1);
  }
  return laws;
}

TabulatedLaw power_radius_law(double exponent, Index dim) {
  const auto density = [=](double s) { return double(dim) * s - std::exp(exponent * s) / exponent; };
  return TabulatedLaw::tabulate({.logarithmic = true}, density, {std::log(double(dim)) / exponent}).value();
}

double mean_under(const std::function<double(double)>& profile, const std::vector<double>& narrow_features) {
  const std::optional<TabulatedLaw> law = uneven_law(profile, 0, narrow_features);
  if (!law) return 0;
  return tail_index_of(*law) > 1.01 ? law->mean() : law->value_at_score(0);
}

TabulatedLaw cotangent_law(Index dim) {
  return TabulatedLaw::tabulate({}, [dim](double s) { return -double(dim - 1) * log_cosh(s); }, {0}).value();
}

}  // namespace mixula::model
