#include "model/modes.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <limits>

namespace mixula::model {
namespace {

/// exp(2 s) is finite within it.
constexpr double widest_position = 340;
constexpr double lowest = std::numeric_limits<double>::lowest();

/// An overflow means that there is no mass.
double height_at(const LogDensity& log_density, double position) {
  const double height = log_density(position);
  return std::isfinite(height) ? height : lowest;
}

}  // namespace

std::vector<double> find_modes(const LogDensity& log_density, bool thorough) {
  const int cells = thorough ? 1 << 17 : 1 << 9;
  const double width = 2 * widest_position / cells;
  std::vector<double> modes;
  double before = height_at(log_density, -widest_position);
  double here = height_at(log_density, width - widest_position);
  for (int i = 1; i < cells; ++i) {
    const double position = i * width - widest_position;
    const double after = height_at(log_density, position + width);
    if (here > before && here >= after) {
      // Measured from the best point so far and flattened far below it, so that an overflow cannot mislead the search.
      const auto dip = [&](double offset) { return std::asinh(here - height_at(log_density, position + offset)); };
      const auto [offset, least] = boost::math::tools::brent_find_minima(dip, -width, width, 26);
      modes.push_back(least < 0 ? position + offset : position);
    }
    before = here;
    here = after;
  }
  return modes;
}

std::optional<Bulk> bulk_around(const LogDensity& log_density, const std::vector<double>& modes) {
  Bulk bulk{lowest, {}};
  for (const double mode : modes) bulk.peak = std::max(bulk.peak, height_at(log_density, mode));
  // Twice the depth, since a trough of a ripple must not pass for the end of the mass.
  const double ground = bulk.peak - 2 * negligible_depth;
  if (bulk.peak == lowest || height_at(log_density, -widest_position) >= ground ||
      height_at(log_density, widest_position) >= ground) {
    return std::nullopt;
  }
  for (const double mode : modes) {
    const double top = height_at(log_density, mode);
    if (top < ground) continue;
    bulk.breakpoints.push_back(mode);
    for (const double side : {-1.0, 1.0}) {
      double height = top;
      for (int doubling = -36; height >= ground; ++doubling) {
        const double position = std::clamp(mode + std::ldexp(side, doubling), -widest_position, widest_position);
        height = height_at(log_density, position);
        if (std::abs(height - top) > 1e-3) bulk.breakpoints.push_back(position);
      }
    }
  }
  std::ranges::sort(bulk.breakpoints);
  bulk.breakpoints.erase(std::unique(bulk.breakpoints.begin(), bulk.breakpoints.end()), bulk.breakpoints.end());
  return bulk;
}

}  // namespace mixula::model
