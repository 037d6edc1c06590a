#include "study/marginals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "backend/memory.hpp"
#include "model/draws.hpp"
#include "model/special.hpp"

namespace mixula::study {
namespace {

using backend::Device;
using backend::extents;
using backend::Matrix;
using backend::OwnedMatrix;
using ranks::Spread;

constexpr Index most_coordinates = 4;
/// A bin's noise is then thinner than its outline, and more chains would only take more memory to sort.
constexpr Index most_chains = Index{1} << 20;

/// A law on the line, or a sample's.
struct Law {
  std::function<double(double)> share_below;
  std::function<double(double)> quantile;
};

/// Writes one value for each of the first rows, as `fill` does for those held here, and sorts them.
Law sample_law(Device& device, const Spread& points,
               const std::function<void(const Matrix& x, const Matrix& values)>& fill) {
  const Index count = std::min(points.rows, most_chains);
  const auto sorted = std::make_shared<OwnedMatrix>(device, extents(count));
  const Matrix own = points.own_among(0, count);
  const Matrix values = sorted->view().row_range(0, own.rows);
  if (own.rows > 0) fill(own, values);
  join(device, points.group, values, sorted->view());
  device.sort_rows(sorted->view().with_columns(count), OwnedMatrix(device, extents(count)).view().data);
  const auto at = [&device, sorted](Index rank) { return download(device, sorted->view().row_range(rank, 1)).front(); };
  const auto share_below = [at, count](double x) {
    Index low = 0;
    for (Index high = count; low < high;) {
      const Index middle = (low + high) / 2;
      if (at(middle) < x) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return double(low) / double(count);
  };
  return {share_below, [at, count](double share) { return at(Index(share * double(count))); }};
}

Law column_law(Device& device, const Spread& points, Index column) {
  return sample_law(device, points, [&](const Matrix& x, const Matrix& values) {
    device.map(x.rows, 1, backend::CopyColumns{x, column, values});
  });
}

Law radius_law(Device& device, const Spread& points, double centre) {
  const backend::Uploaded point(device, std::vector(points.columns, centre));
  return sample_law(device, points, [&](const Matrix& x, const Matrix& values) {
    device.sum_rows(x.rows, x.columns, backend::SquaredDistance{x, point.get()}, values);
    device.map(x.rows, 1, backend::RaiseToPower{values, 0, 0.5, values});
  });
}

Law law_of(const model::TabulatedLaw& table) {
  return {[&table](double x) {
            if (table.chart().logarithmic && x <= 0) return 0.0;
            return model::normal_cdf(table.score_of(table.chart().position_of(x)));
          },
          [&table](double share) { return table.value_at_score(model::normal_score(share, 1 - share)); }};
}

/// A coordinate of a radial law is the radius times the cosine of an independent uniform direction.
Law coordinate_of_radial(const model::TabulatedLaw& radius, Index dim, double centre) {
  constexpr int nodes_each_side = 600;
  constexpr double spacing = 0.01;
  std::vector<std::pair<double, double>> shells;
  for (int i = -nodes_each_side; i <= nodes_each_side; ++i) {
    const double weight = model::normal_cdf((i + 0.5) * spacing) - model::normal_cdf((i - 0.5) * spacing);
    shells.emplace_back(radius.value_at_score(i * spacing), weight);
  }
  const auto share_below = [shells, cotangent = model::cotangent_law(dim), centre](double x) {
    const Law angle = law_of(cotangent);
    double share = 0;
    for (const auto& [r, weight] : shells) {
      const double cosine = (x - centre) / r;
      share += weight * (std::abs(cosine) < 1 ? angle.share_below(cosine / std::sqrt(1 - cosine * cosine))
                                              : (cosine > 0 ? 1 : 0));
    }
    return share;
  };
  // Only the plot's range rests on this, so the offset is found to a few percent.
  const auto quantile = [share_below, centre, far = radius.value_at_score(4)](double share) {
    const double outer = std::max(share, 1 - share);
    double offset = far;
    for (const double factor : {0.25, 0.75, 0.97}) {
      while (offset > 0 && share_below(centre + offset * factor) > outer) offset *= factor;
    }
    return share < 0.5 ? centre - offset : centre + offset;
  };
  return {share_below, quantile};
}

/// All but a thousandth at each end, or less of a heavy tail, which would leave the bulk a bin or two.
std::pair<double, double> range_of(const Law& law) {
  const double lower = law.quantile(0.1);
  const double upper = law.quantile(0.9);
  const double reach = 1.5 * (upper - lower);
  return {std::max(law.quantile(0.001), lower - reach), std::min(law.quantile(0.999), upper + reach)};
}

std::vector<double> densities(const Law& law, const std::vector<double>& edges) {
  std::vector<double> heights;
  double below = law.share_below(edges.front());
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const double before = std::exchange(below, law.share_below(edges[i]));
    heights.push_back((below - before) / (edges[i] - edges[i - 1]));
  }
  return heights;
}

Marginal binned(Marginal marginal, const Law& chains, const std::optional<Law>& target, double least) {
  auto [low, high] = range_of(chains);
  if (target) {
    const auto [target_low, target_high] = range_of(*target);
    low = std::min(low, target_low);
    high = std::max(high, target_high);
  }
  // Chains that have not left a point still need bins of some width.
  const double margin = high - low > 1e-9 * std::abs(high) ? (high - low) / 10 : std::max(1.0, std::abs(high) / 10);
  low = std::max(least, low - margin);
  high += margin;
  const int bins = std::clamp(int(2.5 * std::cbrt(marginal.chains)), 21, 79) | 1;
  for (int i = 0; i <= bins; ++i) marginal.edges.push_back(std::lerp(low, high, double(i) / bins));
  marginal.density = densities(chains, marginal.edges);
  if (target) marginal.target = densities(*target, marginal.edges);
  return marginal;
}

/// For a target with no tabulated law. None where memory allows too few to show a shape.
std::optional<OwnedMatrix> exact_draws(Device& device, const model::Problem& problem, const Matrix& x) {
  constexpr Index most_coordinates_drawn = Index{1} << 22;
  const Index rows = std::min(most_coordinates_drawn / x.columns, std::clamp<Index>(16 * x.rows, 4096, 1 << 18));
  if (problem.target.has_profile() || !problem.target.has_draws() || rows < 256) return std::nullopt;
  OwnedMatrix draws(device, extents(rows, x.columns, x.scalar_bytes));
  model::draw_reference(device, problem, draws.view());
  return draws;
}

}  // namespace

std::vector<Marginal> marginals_of(Device& device, const model::Problem& problem, const Spread& states) {
  const Matrix x = extents(std::min(states.rows, most_chains), states.columns, states.scalar_bytes);
  const model::TargetLaws& laws = problem.laws;
  const std::vector<std::string>& names = problem.target.coordinate_names;
  const std::optional<OwnedMatrix> draws = exact_draws(device, problem, x);
  std::vector<Marginal> marginals;
  std::optional<Law> target;
  if (laws.coordinate) {
    target = law_of(*laws.coordinate);
  } else if (laws.radius) {
    target = coordinate_of_radial(*laws.radius, x.columns, problem.target.centre);
  }
  if (laws.radius && x.columns > 1) {
    marginals.push_back(
        binned({"radius", x.rows}, radius_law(device, states, problem.target.centre), law_of(*laws.radius), 0));
  }
  for (Index j = 0; j < std::min(x.columns, most_coordinates); ++j) {
    Marginal marginal{names.empty() ? fmt::format("x[{}]", j) : names[j], x.rows};
    if (draws) {
      target = column_law(device, draws->view(), j);
      marginal.target_draws = draws->view().rows;
    }
    marginals.push_back(
        binned(marginal, column_law(device, states, j), target, -std::numeric_limits<double>::infinity()));
  }
  return marginals;
}

}  // namespace mixula::study
