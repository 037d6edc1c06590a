#include "study/marginals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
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

using Numbers = std::vector<double>;
using OfNumber = std::function<double(double)>;

/// A law on the line, or a sample's. It is asked many things at once, since each answer from a device is a wait.
struct Law {
  std::function<Numbers(const Numbers& edges)> shares_below;
  std::function<Numbers(const Numbers& shares)> quantiles;
};

std::function<Numbers(const Numbers&)> for_each_number(OfNumber function) {
  return [function = std::move(function)](const Numbers& all) {
    return std::ranges::to<Numbers>(std::views::transform(all, function));
  };
}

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
  const auto shares_below = [&device, sorted, count](Numbers edges) {
    for (double& edge : edges) edge = std::nextafter(edge, -HUGE_VAL);
    const backend::Uploaded placed(device, edges);
    const OwnedMatrix counts(device, extents(std::ssize(edges)));
    device.sum_rows(std::ssize(edges), count,
                    backend::AtMost{sorted->view().with_columns(count), placed.get(), std::ssize(edges)},
                    counts.view());
    Numbers shares = download(device, counts.view());
    for (double& share : shares) share /= double(count);
    return shares;
  };
  const auto quantiles = [&device, sorted, count](const Numbers& shares) {
    const auto rank_of = [&](double share) { return Index(share * double(count)); };
    const backend::Uploaded ranks(device, std::ranges::to<std::vector>(std::views::transform(shares, rank_of)));
    const OwnedMatrix picked(device, extents(1, std::ssize(shares)));
    device.map(1, std::ssize(shares),
               backend::GatherColumns{sorted->view().with_columns(count), ranks.get(), picked.view()});
    return download(device, picked.view());
  };
  return {shares_below, quantiles};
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

double share_below(const model::TabulatedLaw& table, double x) {
  if (table.chart().logarithmic && x <= 0) return 0;
  return model::normal_cdf(table.score_of(table.chart().position_of(x)));
}

Law law_of(const model::TabulatedLaw& table) {
  return {
      for_each_number([&table](double x) { return share_below(table, x); }),
      for_each_number([&table](double share) { return table.value_at_score(model::normal_score(share, 1 - share)); })};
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
  const auto below = [shells, cotangent = model::cotangent_law(dim), centre](double x) {
    double share = 0;
    for (const auto& [r, weight] : shells) {
      const double cosine = (x - centre) / r;
      share += weight * (std::abs(cosine) < 1 ? share_below(cotangent, cosine / std::sqrt(1 - cosine * cosine))
                                              : (cosine > 0 ? 1 : 0));
    }
    return share;
  };
  // Only the plot's range rests on this, so the offset is found to a few percent.
  const auto quantile = [below, centre, far = radius.value_at_score(4)](double share) {
    const double outer = std::max(share, 1 - share);
    double offset = far;
    for (const double factor : {0.25, 0.75, 0.97}) {
      while (offset > 0 && below(centre + offset * factor) > outer) offset *= factor;
    }
    return share < 0.5 ? centre - offset : centre + offset;
  };
  return {for_each_number(below), for_each_number(quantile)};
}

/// All but a thousandth at each end, or less of a heavy tail, which would leave the bulk a bin or two.
std::pair<double, double> range_of(const Law& law) {
  const Numbers at = law.quantiles({0.001, 0.1, 0.9, 0.999});
  const double reach = 1.5 * (at[2] - at[1]);
  return {std::max(at[0], at[1] - reach), std::min(at[3], at[2] + reach)};
}

std::vector<double> densities(const Law& law, const std::vector<double>& edges) {
  std::vector<double> heights;
  const Numbers below = law.shares_below(edges);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    heights.push_back((below[i] - below[i - 1]) / (edges[i] - edges[i - 1]));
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
