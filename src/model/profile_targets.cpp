// The built-in potentials that are radial or separable.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

namespace p = potentials;

template <class Potential>
Target target_of(const Potential& potential, const std::string& name, double smoothness, double tail_exponent) {
  constexpr bool radial = RadialPotential<Potential>;
  const auto slope_in = [potential](auto r) {
    if constexpr (radial) {
      return potential.slope(r * r);
    } else {
      return potential.derivative(r) / r;
    }
  };
  return {.functor = functor_of(potential, name),
          .radial = radial,
          .separable = !radial,
          .profile = [potential](double r) { return potential.energy(radial ? r * r : r); },
          .float32_profile = [potential](double r) { return potential.energy(float(radial ? r * r : r)); },
          .slope = [slope_in](double r, Precision precision) -> double {
            return precision == Precision::float32 ? slope_in(float(r)) : slope_in(r);
          },
          .smoothness = std::max(1.0, smoothness),
          .tail_exponent = tail_exponent};
}

std::vector<double> read_exponents(Parameters& parameters, const Parameter& fallback,
                                   std::string_view unless_positive) {
  const std::vector<double>& exponents = parameters.list("exponents", fallback);
  parameters.require(exponents.size() <= p::max_terms, "exponents",
                     fmt::format("takes at most {} terms", p::max_terms));
  parameters.require(std::ranges::min(exponents) > 0, "exponents", unless_positive);
  return exponents;
}

}  // namespace

Target isotropic_gaussian(double variance, double mean) {
  const double precision = 1 / variance;
  Target target = target_of(p::Gaussian{{}, precision}, "Gaussian", precision, 2);
  target.separable = true;
  target.centre = mean;
  if (target.centre != 0)
    target.functor = functor_of(p::ShiftedGaussian{{}, precision, target.centre}, "ShiftedGaussian");
  return target;
}

Target power_mix(Parameters& parameters, Request& /*request*/) {
  const std::vector<double> exponents =
      read_exponents(parameters, {2.5, 3}, "each must be positive, or the density cannot be normalised");
  const auto& weights = parameters.list("weights", std::vector<double>(exponents.size(), 1));
  parameters.require(weights.size() == exponents.size(), "weights",
                     fmt::format("needs one weight for each of the {} exponents", exponents.size()));

  p::PowerMix<> potential{};
  std::map<double, double> weight_of_exponent;
  double holder = 0;
  double super_linear = 0;
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    const double a = exponents[i];
    potential.terms.term[potential.terms.count++] = {weights[i], a};
    weight_of_exponent[a] += weights[i];
    if (a > 2) super_linear += std::abs(weights[i]) * a * (a - 1);
    if (a >= 1 && a <= 2) holder = std::max(holder, std::abs(weights[i]) * a * std::exp2(2 - a));
  }
  std::erase_if(weight_of_exponent, [](const auto& term) { return term.second == 0; });
  parameters.require(!weight_of_exponent.empty() && weight_of_exponent.rbegin()->second > 0, "weights",
                     "the highest power needs a positive weight, or the density cannot be normalised");
  Target target = target_of(potential, fmt::format("PowerMix<{}>", exponents.size()), std::max(holder, super_linear),
                            weight_of_exponent.rbegin()->first);
  target.may_have_far_wells = std::ranges::min(weights) < 0;
  return target;
}

Target linear_tails(Parameters& parameters, Request& /*request*/) {
  const std::vector<double> exponents = read_exponents(parameters, std::vector{1.0}, "each must be positive");
  p::LinearTails<> potential{};
  double smoothness = 0;
  for (const double a : exponents) {
    potential.terms.term[potential.terms.count++] = {1 + a, 1 / (1 + a)};
    smoothness = std::max(smoothness, a >= 1 ? a : std::exp2(1 - a));
  }
  return target_of(potential, fmt::format("LinearTails<{}>", exponents.size()), smoothness, 1);
}

Target double_well(Parameters& /*parameters*/, Request& /*request*/) {
  return target_of(p::DoubleWell{}, "DoubleWell", 3, 4);
}

Target ripple(Parameters& parameters, Request& /*request*/) {
  const double amplitude = parameters.number("amplitude", 1);
  const double frequency = parameters.number("frequency", 3);
  const double radius = parameters.positive("radius", 4);
  // The limits keep every crest and trough within reach of the tabulated law.
  parameters.require(std::abs(amplitude) <= 20, "amplitude", "must be from -20 to 20");
  parameters.require(frequency >= 0 && frequency * radius <= 1000, "frequency", "times radius must be from 0 to 1000");
  const p::Ripple potential{{}, amplitude, frequency, 1 / (radius * radius)};

  // The Hessian's eigenvalues are U'' and U'/r, and the second is an average of the first.
  const int points = 500 + int(30 * frequency * radius);
  const double spacing = radius / points;
  double curvature = 1;
  double previous = 0;
  for (int i = 1; i <= points; ++i) {
    const double r = i * spacing;
    const double derivative = r * potential.slope(r * r);
    curvature = std::max(curvature, std::abs(derivative - previous) / spacing);
    previous = derivative;
  }
  return target_of(potential, "Ripple", curvature, 2);
}

Target gen_gaussian(Parameters& parameters, Request& request) {
  const double power = parameters.number("p", 1.5);
  parameters.require(power > 0, "p", "must be positive, or the density cannot be normalised");
  const double smoothness = power > 2 ? power - 1 : (power >= 1 ? std::pow(2 * std::sqrt(request.dim), 2 - power) : 1);
  if (power == 1.5) return target_of(p::ThreeHalves{}, "ThreeHalves", smoothness, power);
  return target_of(p::GenGaussian{{}, power}, "GenGaussian", smoothness, power);
}

Target student_t(Parameters& parameters, Request& request) {
  const double nu = parameters.positive("nu", 5);
  const double width2 = nu * std::pow(parameters.positive("scale", 1), 2);
  const double power = nu + double(request.dim);
  return target_of(p::StudentT{{}, power / 2, width2}, "StudentT", power / width2, 0);
}

}  // namespace mixula::model
