#include "model/stability.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <optional>

#include "model/schedule.hpp"

namespace mixula::model {
namespace {

constexpr double far_away = ChainOptions{}.escape_radius;
/// The normal score of the outermost of some 10^5 chains.
constexpr double outer_score = 4.5;

/// How far the profile's argument reaches under the target: a radius, or one coordinate's offset.
double target_reach(const Problem& problem) {
  if (problem.target.radial) return problem.laws.radius->value_at_score(outer_score);
  const TabulatedLaw& law = *problem.laws.coordinate;
  const double centre = problem.target.centre;
  return std::max(law.value_at_score(outer_score) - centre, centre - law.value_at_score(-outer_score));
}

double start_reach(const Problem& problem) {
  const Start& start = problem.start;
  const double centre = problem.target.centre;
  if (!problem.target.radial)
    return std::abs(start.mean_of(start.farthest_from(centre)) - centre) + outer_score * start.sigma;
  const Index dim = problem.spec.dim;
  return std::hypot(start.distance_from(centre, dim), start.sigma * std::sqrt(dim)) + (outer_score - 1) * start.sigma;
}

/// How far from a chain the potential is evaluated.
double smoothing_reach(const Problem& problem) {
  if (!problem.scheme.smoothing) return 0;
  const double spread = problem.target.radial ? std::sqrt(problem.spec.dim) + outer_score - 1 : outer_score;
  return problem.scheme.smoothing->width(problem.spec.step_size) * spread;
}

/// How far a step of plain ULA is from landing at -r.
double overshoot(const Target& target, double step_size, double r) {
  return step_size * target.slope(r, Precision::float64) - 2;
}

double coordinate_size(const Problem& problem) {
  const Start& start = problem.start;
  return std::max(std::abs(problem.target.centre) + 3 * problem.laws.coordinate_sd,
                  std::abs(start.mean_of(start.farthest_from(0))) + 3 * start.sigma);
}

/// Whether float32 can hold the squares that a step forms, and gets the drift right where the chains will be.
bool float32_has_the_range(const Problem& problem, double noise) {
  constexpr double largest = 1e17;
  const Spec& spec = problem.spec;
  const double root_dim = std::sqrt(spec.dim);
  if (coordinate_size(problem) * root_dim + 10 * smoothing_reach(problem) > largest ||
      std::min(noise, problem.laws.coordinate_sd) < 100 / largest) {
    return false;
  }
  const double reach = target_reach(problem);
  const bool tamed = problem.scheme.overshoot == Overshoot::is_tamed;
  // A tamed drift is at most 1, so the noise can hold chains far outside the target, with an exponential tail.
  const double slack = tamed ? 1 + spec.step_size * (double(spec.dim) + 30) + 10 * noise : 0;
  const double outermost = std::max(reach, start_reach(problem));
  return std::ranges::all_of(
      std::array{reach / 2, reach, outermost, outermost + slack + smoothing_reach(problem)}, [&](double r) {
        const double drift = spec.step_size * r * problem.target.slope(r, Precision::float64);
        const double narrow = spec.step_size * r * problem.target.slope(r, Precision::float32);
        const double error = narrow - drift;
        // A drift this large ends a plain chain, and is capped in a tamed one. The cap changes only the direction of a
        // separable drift that is tamed as a whole.
        if (std::abs(drift) > 1e15) {
          const bool keeps_direction = problem.target.radial || problem.scheme.acts_by_coordinate;
          return !tamed || (keeps_direction && !std::isnan(narrow));
        }
        return std::abs(error) <= 1e-3 * (noise + std::abs(drift));
      });
}

/// Away from the origin floats form a lattice, which a large enough sample tells from the target's density.
bool float32_lattice_is_hidden(const Problem& problem) {
  const auto chains = double(problem.spec.chains);
  const double spacing = std::abs(problem.target.centre) * 0x1p-23 / problem.laws.coordinate_sd;
  return spacing <= std::min(1 / chains, 0.1 / std::sqrt(chains * double(problem.spec.dim)));
}

/// Whether rounding leaves the differences of energy that a scheme forms right to 1%.
bool resolves_energies(const Problem& problem, bool single) {
  const Scheme& scheme = problem.scheme;
  if (!scheme.subtracts_energies) return true;
  const Target& target = problem.target;
  const double sd = problem.laws.coordinate_sd;
  const double terms = target.radial ? 1 : double(problem.spec.dim);
  const double relative = single ? 1e-6 : 2e-15;
  // Moving a coordinate by one spacing moves U too.
  double error = relative * std::max(1.0, coordinate_size(problem) / (10 * sd));
  const auto probe = [&](double r) {
    // Terms of U may cancel, which only computing it shows.
    const double found = std::abs(target.float32_profile(r) - target.profile(r));
    error = std::max({error, terms * relative * std::abs(target.profile(r)), single ? std::sqrt(terms) * found : 0});
  };
  const TabulatedLaw& law = target.radial ? *problem.laws.radius : *problem.laws.coordinate;
  const double centre = target.radial ? 0 : target.centre;
  for (int i = -16; i <= 16; ++i) probe(float(law.value_at_score(i / 16.0) - centre));
  probe(float(target.radial ? start_reach(problem) : start_reach(problem) / outer_score));
  return error <= 0.01 * (scheme.smoothing ? scheme.smoothing->width(last_step_size(problem.spec)) / sd : 1);
}

}  // namespace

std::optional<double> flip_radius(const Target& target, double step_size) {
  if (overshoot(target, step_size, far_away) < 0) return std::nullopt;
  constexpr double ratio = 1.1;
  double r = far_away;
  while (!(overshoot(target, step_size, r) < 0)) {
    r /= ratio;
    if (r < 1 / far_away) return 0;
  }
  const auto excess = [&](double at) { return std::min(overshoot(target, step_size, at), 1.0); };
  return boost::math::tools::bisect(excess, r, r * ratio * ratio, boost::math::tools::eps_tolerance<double>(45)).first;
}

Precision choose_precision(const Problem& problem) {
  // Rounding adds spacing^2 / 12 to the variance of a step: 5e-6 of it with 128 spacings to the noise, 3e-4 with 16.
  constexpr double ample = 128;
  constexpr double least = 16;
  const Spec& spec = problem.spec;
  const double noise = std::sqrt(2 * std::pow(last_step_size(spec), problem.scheme.power));
  const double size = coordinate_size(problem);
  const bool in_range = float32_has_the_range(problem, noise);
  const bool single = spec.precision == Precision::float32 ||
                      (spec.precision == Precision::automatic && in_range && resolves_energies(problem, true) &&
                       float32_lattice_is_hidden(problem) && noise >= ample * size * 0x1p-23);

  const double spacing = size * (single ? 0x1p-23 : 0x1p-52);
  if (noise < least * spacing) {
    throw InputError(fmt::format(
        "precision = {0}: coordinates reach {1:.3g}, where {0} values are {2:.2g} apart, too coarse for the noise of "
        "{3:.2g} that step_size = {4} gives; {5}",
        single ? "float32" : "float64", size, spacing, noise, spec.step_size,
        single ? "use precision = float64" : "take a larger step, or move the target and the start nearer the origin"));
  }
  if (single && !in_range) {
    throw InputError("precision = float32: this potential and start overflow or underflow it; use precision = float64");
  }
  if (!resolves_energies(problem, single)) {
    const std::string remedy = problem.scheme.smoothing ? "raise scheme.mu" : "start nearer the mode";
    throw InputError(fmt::format("precision = {}: {} subtracts energies, and here their rounding would bias it; {}",
                                 single ? "float32" : "float64", spec.scheme.name,
                                 single ? "use precision = float64" : remedy));
  }
  return single ? Precision::float32 : Precision::float64;
}

double default_escape_radius(const Problem& problem) {
  const Target& target = problem.target;
  const double root_dim = std::sqrt(problem.spec.dim);
  const double unbounded = std::max(far_away, 1e3 * root_dim * (std::abs(target.centre) + target_reach(problem)));
  // An uneven profile may throw a chain to a side from which it returns.
  if (!problem.scheme.is_plain_ula || !target.even) return unbounded;
  // The smallest step has the largest flip radius, which no chain can come back from at any step.
  const double flip = flip_radius(target, last_step_size(problem.spec)).value_or(0);
  if (flip == 0) return unbounded;
  // A separable profile flips coordinate by coordinate, and only beyond this norm must one of them be out.
  return std::min(unbounded, 2 * flip * (target.radial ? 1 : root_dim));
}

std::vector<std::string> stability_warnings(const Problem& problem) {
  const Spec& spec = problem.spec;
  const Scheme& scheme = problem.scheme;
  const std::optional<double> flip =
      flip_radius(problem.target, scheme.strain * std::pow(spec.step_size, scheme.power));
  if (scheme.overshoot == Overshoot::is_tamed || !flip) return {};
  if (*flip == 0) {
    const double curvature = problem.target.slope(target_reach(problem), Precision::float64);
    return {fmt::format(
        "step_size = {} overshoots everywhere for {} on {}: its curvature is {:.4g}, so use a step below {:.4g}",
        spec.step_size, spec.scheme.name, spec.potential.name, curvature,
        std::pow(2 / (curvature * scheme.strain), 1.0 / scheme.power))};
  }
  const double settled = target_reach(problem) + std::sqrt(2 * std::pow(spec.step_size, scheme.power));
  const bool from_start = start_reach(problem) > settled;
  const double reach = std::max(settled, start_reach(problem)) + smoothing_reach(problem);
  if (reach < *flip) return {};
  std::string remedy = "if chains diverge, lower the step or use the scheme tamed";
  if (scheme.smoothing) remedy = "if chains diverge, lower the step or scheme.mu";
  if (scheme.overshoot == Overshoot::is_rejected) remedy = "chains out there hardly move, so lower the step";
  return {fmt::format("with step_size = {}, a step overshoots beyond {} = {:.4g}, and the {} reaches {:.4g}; {}",
                      spec.step_size, problem.target.radial ? "|x|" : "|x_j|", *flip, from_start ? "start" : "target",
                      reach, remedy)};
}

}  // namespace mixula::model
