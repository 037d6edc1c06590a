// The potentials that a user types.
#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "formula/formula.hpp"
#include "model/target_laws.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

using formula::Formula;
using formula::Variable;
using Profile = std::function<double(double)>;

Formula parse(const Parameters& parameters, Variable variable, Index dim) {
  const std::string& text = parameters.text("energy");
  const formula::Values values = parameters.unlisted();
  try {
    return {text, variable, dim, values};
  } catch (const InputError& error) {
    throw InputError(fmt::format("potential.energy: {}", error.what()));
  }
}

backend::Functor generated_functor(const Formula& formula, Structure structure, Index evaluations = 1) {
  const auto constants = std::make_shared<std::vector<double>>(formula.constants());
  if (constants->empty()) constants->push_back(0);
  return {.type_name = "::Generated",
          .value = {constants, constants->data()},
          .structure = structure,
          .code = formula.code(),
          .cost = formula.cost() * double(evaluations)};
}

/// Chains cross the whole line, so a profile may not leave any of it out.
void require_defined(const Parameters& parameters, const Profile& energy, std::string_view variable, double side) {
  for (int octave = 16; octave >= -80; --octave) {
    const double at = side * std::exp2(octave / 4.0);
    if (std::isnan(energy(at))) {
      parameters.require(
          false, "energy",
          fmt::format("is not a number at {} = {:.3g}, and must be defined everywhere; write "
                      "abs(x)^a for a power, or sample a bounded quantity through a transform such as exp(x)",
                      variable, at));
    }
  }
}

/// Returns the exponent of the profile's growth on one side, read just before it overflows. The density must fall
/// there.
double tail_exponent_of(const Parameters& parameters, const Profile& energy, double side, Index dim) {
  int last = 490;
  while (last > -490 && !std::isfinite(energy(std::ldexp(side, last)))) --last;
  const double outer = energy(std::ldexp(side, last));
  const double inner = energy(std::ldexp(side, last - 1));
  parameters.require(outer - inner > double(dim) * ln2 * (1 + 1e-9), "energy",
                     fmt::format("does not grow fast enough{}, so the density cannot be normalised",
                                 side < 0 ? " as x falls" : (dim > 1 ? fmt::format(" for dim = {}", dim) : "")));
  return inner > 0 ? std::round(100 * std::log2(outer / inner)) / 100 : 0;
}

Profile energy_of(const Formula& formula) {
  return [formula](double at) { return formula.energy(at); };
}

/// Far out, infinities may cancel. There is no mass there.
double infinite_unless_a_number(double energy) {
  return std::isnan(energy) ? std::numeric_limits<double>::infinity() : energy;
}

double derivative_of(const Formula& formula, double at, Precision precision) {
  return precision == Precision::float32 ? formula.derivative(float(at)) : formula.derivative(at);
}

bool is_even(const Profile& energy, std::vector<double> places) {
  for (int i = -2000; i <= 2000; ++i) places.push_back(std::exp(i / 50.0));
  return std::ranges::all_of(places, [&](double x) {
    const double right = infinite_unless_a_number(energy(x));
    const double left = infinite_unless_a_number(energy(-x));
    return left == right || std::abs(right - left) <= 1e-13 * std::max(1.0, std::min(std::abs(left), std::abs(right)));
  });
}

}  // namespace

Target radial_formula(Parameters& parameters, Request& request) {
  const Formula formula = parse(parameters, Variable::radius, request.dim);
  require_defined(parameters, energy_of(formula), "r", 1);
  return {.functor = generated_functor(formula, Structure::radial),
          .radial = true,
          .profile = [formula](double r) { return infinite_unless_a_number(formula.energy(std::abs(r))); },
          .float32_profile = [formula](double r) { return formula.energy(float(std::abs(r))); },
          .slope = [formula](double r, Precision precision) { return derivative_of(formula, r, precision) / r; },
          .may_have_far_wells = true,
          .narrow_features = formula.narrow_features(),
          .tail_exponent = tail_exponent_of(parameters, energy_of(formula), 1, request.dim)};
}

Target separable_formula(Parameters& parameters, Request& request) {
  const Formula formula = parse(parameters, Variable::coordinate, request.dim);
  const Profile energy = energy_of(formula);
  for (const double side : {1.0, -1.0}) require_defined(parameters, energy, "x", side);
  const double tail_exponent =
      std::min(tail_exponent_of(parameters, energy, 1, 1), tail_exponent_of(parameters, energy, -1, 1));
  std::vector<double> features = formula.narrow_features();
  const bool even = is_even(energy, features);
  const auto profile_about = [formula](double centre) {
    return [=](double offset) { return infinite_unless_a_number(formula.energy(centre + offset)); };
  };
  const double centre = even ? 0 : mean_under(profile_about(0), features);
  for (double& feature : features) feature -= centre;
  return {.functor = generated_functor(formula, Structure::separable, request.dim),
          .separable = true,
          .even = even,
          .centre = centre,
          .profile = profile_about(centre),
          .float32_profile = [=](double offset) { return formula.energy(float(centre + offset)); },
          .slope =
              [=](double r, Precision precision) {
                return std::max(derivative_of(formula, centre + r, precision),
                                -derivative_of(formula, centre - r, precision)) /
                       r;
              },
          .uneven_derivative = [=](double offset) { return formula.derivative(centre + offset); },
          .may_have_far_wells = true,
          .narrow_features = features,
          .tail_exponent = tail_exponent};
}

Target general_formula(Parameters& parameters, Request& request) {
  const Formula formula = parse(parameters, Variable::vector, request.dim);
  request.dim = formula.dim();
  return {.functor = generated_functor(formula, Structure::general)};
}

}  // namespace mixula::model
