#include "tuning/user_code.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace mixula::tuning {
namespace {

std::string text_of(std::span<const double> point) {
  std::vector<double> rounded;
  for (const double x : point) rounded.push_back(std::strtod(fmt::format("{:.4g}", x).c_str(), nullptr));
  return to_text(rounded);
}

struct Mismatch {
  Index point;
  double claimed;
  double measured;
};

/// Two widths of difference show how far the narrower can be trusted, which excuses a kink or a rounding.
std::vector<Mismatch> mismatches_along(Probe& probe, const Dense& points, const Values& here, const Dense& directions) {
  constexpr double width = 1e-5;
  const auto slopes = [&](double reach) {
    std::vector<double> found = probe.at(moved(points, reach, directions)).energies;
    const std::vector<double> behind = probe.at(moved(points, -reach, directions)).energies;
    for (Index i = 0; i < points.rows; ++i) found[i] = (found[i] - behind[i]) / (2 * reach);
    return found;
  };
  const std::vector<double> narrow = slopes(width);
  const std::vector<double> wide = slopes(4 * width);
  std::vector<Mismatch> found;
  for (Index i = 0; i < points.rows; ++i) {
    const double claimed = dot(here.gradients.row(i), directions.row(i));
    const double allowed = 4 * std::abs(wide[i] - narrow[i]) + 1e-5 * std::abs(narrow[i]) +
                           1e-14 * (1 + std::abs(here.energies[i])) / width;
    if (std::isfinite(allowed) && !(std::abs(claimed - narrow[i]) <= allowed)) found.push_back({i, claimed, narrow[i]});
  }
  return found;
}

}  // namespace

void require_finite_at_start(Probe& probe, const Dense& start) {
  const Values values = probe.at(start);
  for (Index i = 0; i < start.rows; ++i) {
    const bool has_gradient = std::ranges::all_of(values.gradients.row(i), [](double g) { return std::isfinite(g); });
    if (std::isfinite(values.energies[i]) && has_gradient) continue;
    throw InputError(fmt::format(
        "the potential's {} is not finite at x = {}, where a chain starts; set init, or sample a bounded quantity "
        "through a transform such as exp(x)",
        std::isfinite(values.energies[i]) ? "gradient" : "energy", text_of(start.row(i))));
  }
}

void require_matching_gradient(Probe& probe, const Dense& start) {
  constexpr Index most_points = 64;
  constexpr Index most_axes = 64;
  Dense points = start;
  points.rows = std::min(points.rows, most_points);
  points.values.resize(points.rows * points.columns);
  const Dense random = probe.directions(points.rows);
  // Spread over several sizes, so that a branch that only the tails take is reached too.
  for (Index i = 0; i < points.rows; ++i) {
    for (Index j = 0; j < points.columns; ++j) points(i, j) += std::ldexp(random(i, j), int(i % 4) - 1);
  }
  const Values here = probe.at(points);
  const auto check = [&](const Dense& directions, const std::string& along) {
    const std::vector<Mismatch> found = mismatches_along(probe, points, here, directions);
    // One point may sit on a kink.
    if (found.size() < 2) return;
    throw InputError(fmt::format(
        "the potential's gradient does not match its energy: at x = {}, along {}, it gives {:.7g} and the energy "
        "changes at {:.7g}; correct it, or remove it to have it derived",
        text_of(points.row(found.front().point)), along, found.front().claimed, found.front().measured));
  };
  for (Index j = 0; j < std::min(points.columns, most_axes); ++j) {
    Dense axis{points.rows, points.columns};
    for (Index i = 0; i < points.rows; ++i) axis(i, j) = 1;
    check(axis, fmt::format("x[{}]", j));
  }
  if (points.columns > most_axes) check(random, "a random direction");
}

}  // namespace mixula::tuning
