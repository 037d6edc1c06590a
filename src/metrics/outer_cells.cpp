#include "metrics/outer_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/view_passes.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

constexpr Index cells_at_each_end = 4;

double quantile_beyond(const model::TabulatedLaw& law, double sign, double mass) {
  return law.value_at_score(sign * model::normal_score(1 - mass, mass));
}

}  // namespace

OuterCells::OuterCells(const model::TabulatedLaw& law, Index n, double order) : n_(double(n)), order_(order) {
  for (Index k = 0; k < cells_at_each_end && 2 * k < n; ++k) {
    // The middle cell of an odd number has a half on each side.
    const double end = std::min(double(k + 1) / n_, 0.5);
    for (const double sign : {-1.0, 1.0}) {
      std::vector<Node>& nodes = cells_[sign < 0 ? k : n - 1 - k];
      if (k == 0) {
        add_tail(law, sign, end, nodes);
      } else {
        add_part(law, sign, double(k) / n_, end, nodes);
      }
    }
  }
}

/// By Gauss-Legendre in the logarithm of the mass.
void OuterCells::add_part(const model::TabulatedLaw& law, double sign, double from, double to,
                          std::vector<Node>& nodes) const {
  constexpr std::array<Node, 3> rule{{{0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}}};
  const auto mass_at = [&](double place) { return from * std::pow(to / from, place); };
  double total = 0;
  for (const auto& [place, weight] : rule) total += weight * mass_at(place);
  for (const auto& [place, weight] : rule) {
    nodes.push_back({quantile_beyond(law, sign, mass_at(place)), n_ * (to - from) * weight * mass_at(place) / total});
  }
}

void OuterCells::add_tail(const model::TabulatedLaw& law, double sign, double mass, std::vector<Node>& nodes) const {
  // Near the end of the law's table.
  constexpr double least_mass = 1e-17;
  for (double ratio = 2; mass > least_mass; ratio = std::min(2 * ratio, 32.0)) {
    const double next = std::max(mass / ratio, least_mass);
    add_part(law, sign, next, mass, nodes);
    mass = next;
  }
  // From there the cost is taken to go on growing by the same power of the mass.
  const double last = quantile_beyond(law, sign, mass);
  const double median = law.value_at_score(0);
  const double power = order_ * std::log2((last - median) / (quantile_beyond(law, sign, 64 * mass) - median)) / 6;
  nodes.push_back({last, n_ * mass / (power < 1 ? 1 - power : 1)});
}

double OuterCells::cost(Index rank, double value) const {
  double cost = 0;
  for (const Node& node : cells_.at(rank)) cost += node.share * backend::transport_cost(value - node.quantile, order_);
  return cost;
}

}  // namespace mixula::metrics
