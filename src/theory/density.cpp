#include "theory/density.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "model/special.hpp"

namespace mixula::theory {

Density::Density(const Reduction& reduction, const Masses& masses) : reduction_(&reduction) {
  const double total = masses.at_nodes.sum();
  for (auto [p, end] = masses.occupied(); p < end; ++p) {
    Nodal densities = masses.densities(p);
    for (double& density : densities) density /= total;
    if (std::ranges::max(densities) * masses.panels[p].width() > 1e-21) add_pieces(masses.panels[p], densities);
  }
  double below = 0;
  for (Piece& piece : pieces_) piece.below = std::exchange(below, below + piece.mass);
  double above = 0;
  for (Piece& piece : std::views::reverse(pieces_)) piece.above = std::exchange(above, above + piece.mass);
  below = above = 0;
  for (Node& node : nodes_) node.tail = below += node.mass;
  for (Node& node : std::views::reverse(nodes_)) node.tail = std::min(node.tail, above += node.mass);
}

/// A panel can be too wide for a polynomial to follow a narrow law, whose logarithm it then follows.
void Density::add_pieces(const Panel& panel, const Nodal& densities) {
  const Reduction& reduction = *reduction_;
  Nodal logs = panel.nodes();
  for (int i = 0; i < panel_nodes; ++i) logs[i] = std::log(densities[i]) - reduction.log_jacobian(logs[i]);
  const Interpolant plain(panel, densities);
  const Interpolant logarithm(panel, logs);
  const bool by_logarithm = logarithm.roughness() * std::ranges::max(densities) < plain.roughness();
  const bool is_smooth = plain.roughness() < 1e-11 * std::ranges::max(densities);
  const Index parts = by_logarithm && !is_smooth ? 3 : 1;
  for (Index k = 0; k < parts; ++k) {
    const Panel part = panel.part(k, parts);
    const Nodal nodes = part.nodes();
    const Nodal weights = part.weights();
    Nodal values{};
    double mass = 0;
    for (int i = 0; i < panel_nodes; ++i) {
      const double x = nodes[i];
      values[i] = parts == 1 ? densities[i] : std::exp(logarithm(x) + reduction.log_jacobian(x));
      mass += weights[i] * values[i];
      if (!(values[i] > 0)) continue;
      const double jacobian_slope = reduction.dim() > 1 ? double(reduction.dim() - 1) / x : 0;
      const double slope = by_logarithm ? logarithm.slope(x) : plain.slope(x) / values[i] - jacobian_slope;
      // Where the density is no more than its error, its slope says nothing.
      const bool has_slope = by_logarithm || values[i] > plain.roughness();
      nodes_.push_back({x, weights[i] * values[i], std::log(values[i]) - reduction.log_target(x),
                        has_slope ? slope + reduction.gradient(x) : 0});
    }
    pieces_.push_back({part, {part, values}, mass});
  }
}

std::optional<double> Density::bulk_mean(const std::function<double(const Node&)>& f) const {
  double sum = 0;
  double size = 0;
  double fringe = 0;
  for (const Node& node : nodes_) {
    if (node.tail < 1e-19) continue;
    const double term = node.mass * f(node);
    sum += term;
    size += std::abs(term);
    if (node.tail < 1e-13) fringe += std::abs(term);
  }
  return fringe <= 1e-5 * size + 1e-12 ? std::optional(sum) : std::nullopt;
}

std::optional<double> Density::mean(const Function& f) const {
  return bulk_mean([&](const Node& node) { return f(node.x); });
}

double Density::kl() const {
  double sum = 0;
  for (const Node& node : nodes_) sum += node.mass * node.log_ratio;
  return std::max(sum, 0.0);
}

double Density::fisher() const {
  double sum = 0;
  for (const Node& node : nodes_) sum += node.mass * node.log_ratio_slope * node.log_ratio_slope;
  return sum;
}

std::optional<double> Density::renyi2() const {
  const std::optional<double> chi2 = bulk_mean([](const Node& node) { return std::expm1(node.log_ratio); });
  if (!chi2) return std::nullopt;
  return std::max(std::log1p(*chi2), 0.0);
}

double Density::integral(const std::function<double(const Piece&, double x)>& f) const {
  double rough = 0;
  for (const Piece& piece : pieces_) rough += piece.panel.integral([&](double x) { return f(piece, x); });
  double sum = 0;
  for (const Piece& piece : pieces_) {
    if (piece.mass > 1e-18) sum += integrate([&](double x) { return f(piece, x); }, piece.panel, 1e-8 * rough);
  }
  return std::max(sum, 0.0);
}

double Density::total_variation() const {
  return integral([&](const Piece& piece, double x) {
    return std::max(piece.density(x) - std::exp(reduction_->log_target(x)), 0.0);
  });
}

double Density::wasserstein(double order) const {
  const double cost = integral([&](const Piece& piece, double x) {
    const double within = piece.density.integral_up_to(x);
    const double score = model::normal_score(std::max(piece.below + within, 1e-30),
                                             std::max(piece.above + (piece.mass - within), 1e-30));
    return piece.density(x) * std::pow(std::abs(x - reduction_->at_score(score)), order);
  });
  return std::pow(cost, 1 / order);
}

}  // namespace mixula::theory
