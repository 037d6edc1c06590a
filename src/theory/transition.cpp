#include "theory/transition.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "model/special.hpp"
#include "model/stability.hpp"

namespace mixula::theory {
namespace {

constexpr Index most_panels = 8000;
constexpr double most_work = 2e9;

Panel limits_of(const Reduction& reduction) {
  const model::Problem& problem = reduction.problem();
  double limit = std::numeric_limits<double>::infinity();
  if (problem.scheme.is_plain_ula)
    limit = 2 * model::flip_radius(problem.target, problem.spec.step_size).value_or(limit);
  if (problem.spec.escape_radius) {
    // No chain passes the escape radius while every copy stays within this.
    const double shift = std::abs(problem.target.centre) * std::sqrt(reduction.dim());
    limit = std::min(limit, *problem.spec.escape_radius / std::sqrt(reduction.copies()) - shift);
  }
  return {reduction.is_radius() ? 0 : -limit, limit};
}

}  // namespace

Masses Masses::of(std::vector<Panel> panels, const Function& density) {
  Run masses;
  for (const Panel& panel : panels) {
    std::ranges::transform(panel.sample(density), panel.weights(), std::back_inserter(masses.values),
                           std::multiplies());
  }
  return {std::move(panels), std::move(masses)};
}

Nodal Masses::densities(Index panel) const {
  Nodal values = panels[panel].weights();
  for (int i = 0; i < panel_nodes; ++i) values[i] = at_nodes[panel * panel_nodes + i] / values[i];
  return values;
}

std::pair<Index, Index> Masses::occupied() const {
  return {at_nodes.first / panel_nodes, (at_nodes.end() + panel_nodes - 1) / panel_nodes};
}

Step::Step(const Reduction& reduction)
    : reduction_(&reduction),
      step_size_(reduction.problem().spec.step_size),
      is_tamed_(reduction.problem().scheme.overshoot == model::Overshoot::is_tamed),
      blur_(reduction, std::sqrt(2 * step_size_)),
      limits_(limits_of(reduction)) {}

double Step::pull(double x) const {
  const double gradient = reduction_->gradient(x);
  return is_tamed_ ? std::copysign(1 / (1 / std::abs(gradient) + step_size_), gradient) : gradient;
}

Panel Step::widened(const Panel& range, double margin) const {
  // A radius that comes near the origin may as well reach it.
  const double low = reduction_->is_radius() && range.low - margin < widest_panel() ? 0 : range.low - margin;
  return {std::max(low, limits_.low), std::min(range.high + margin, limits_.high)};
}

std::vector<Panel> Step::panels_over(const Panel& range, double widest) const {
  return cover(range, widest, most_panels, [&](const Panel& panel) {
    const Nodal landings = panel.sample([&](double x) { return std::abs(drifted(x)); });
    const auto [nearest, farthest] = std::ranges::minmax(landings);
    if (nearest > std::max(limits_.high, 4 * std::max(range.high, -range.low)) + 2 * widest_panel()) return false;
    if (farthest - nearest > 1.5 * widest_panel()) return true;
    // The product is an error in the energy, and so a relative one in the density.
    const Nodal pulls = panel.sample([&](double x) { return pull(x); });
    return Interpolant(panel, pulls).roughness() * panel.width() > 1e-8 + 1e-13 * std::abs(pulls[0]) * panel.width();
  });
}

Transition::Transition(const Step& step, std::vector<Panel> panels) : step_(&step), panels_(std::move(panels)) {
  for (const Panel& panel : panels_) {
    nodes_.append_range(panel.nodes());
    weights_.append_range(panel.weights());
  }
}

std::pair<Run, double> Transition::move(double x) const {
  const Blur& blur = step_->blur();
  const double m = step_->drifted(x);
  if (!std::isfinite(m)) return {{}, 1};
  const Panel reach = blur.reach(m);
  Run masses{std::ranges::lower_bound(nodes_, reach.low) - nodes_.begin()};
  const Index end = std::ranges::lower_bound(nodes_, reach.high) - nodes_.begin();
  masses.values.reserve(end - masses.first);
  for (Index i = masses.first; i < end; ++i) masses.values.push_back(weights_[i] * blur.density(nodes_[i], m));
  const double kept = masses.sum();
  if (kept < 1 - 1e-7) return {std::move(masses), 1 - kept};
  // So small a loss would drown in the error of the sum, and the normal tails bound it. Making the sum fit keeps that
  // error from adding up over the steps.
  const double low = panels_.front().low;
  double lost = model::normal_cdf((blur.centre(m) - panels_.back().high) / blur.sd());
  if (low > 0 || !step_->reduction().is_radius()) lost += model::normal_cdf((low - blur.centre(m)) / blur.sd());
  lost = std::min(lost, std::max(1 - kept, 0.0) + 1e-13);
  masses.scale((1 - lost) / kept);
  return {std::move(masses), lost};
}

Band Transition::from(const std::vector<Panel>& sources) const {
  Band moves;
  for (const Panel& panel : sources) {
    for (const double x : panel.nodes()) moves.push_back(from(x));
  }
  return moves;
}

std::optional<std::pair<Masses, double>> Transition::settled() const {
  Band moves(nodes_.size());
  std::vector<double> losses(nodes_.size());
  for (std::size_t j = 0; j < nodes_.size(); ++j) std::tie(moves[j], losses[j]) = move(nodes_[j]);
  Masses law = Masses::of(panels_, [&](double x) { return std::exp(step_->reduction().log_target(x)); });
  std::optional<Run> masses = settled_masses(moves, losses, law.at_nodes, most_work);
  if (!masses) return std::nullopt;
  const double loss = std::inner_product(losses.begin(), losses.end(), masses->values.begin(), 0.0);
  law.at_nodes = *std::move(masses);
  return std::pair{std::move(law), loss};
}

std::optional<Masses> stationary_masses(const Step& step) {
  const Reduction& reduction = step.reduction();
  Panel range{reduction.at_score(-9), reduction.at_score(9)};
  range = step.widened(range, 0.1 * range.width() + step.widest_panel());
  // A large or tamed step settles far from the target.
  for (int widenings = 0; widenings < 8; ++widenings) {
    std::vector<Panel> panels = step.panels_over(range, step.widest_panel());
    if (panels.empty()) break;
    auto found = Transition(step, std::move(panels)).settled();
    const Panel wider = step.widened(range, range.width() / 2);
    const bool is_widest = wider.width() == range.width();
    if (found && found->second < (is_widest ? 1e-9 : 1e-19)) return std::move(found->first);
    if (is_widest) break;
    range = wider;
  }
  return std::nullopt;
}

}  // namespace mixula::theory
