#include "theory/evolution.hpp"

#include <algorithm>
#include <set>

namespace mixula::theory {
namespace {

constexpr double visible_loss = 1e-6;

double start_offset(const Reduction& reduction) {
  const model::Problem& problem = reduction.problem();
  return problem.start.mean_of(0) - problem.target.centre;
}

Panel start_range(const Reduction& reduction) {
  const model::Start& start = reduction.problem().start;
  if (start.from_target) return {reduction.at_score(-9), reduction.at_score(9)};
  return Blur(reduction, start.sigma).reach(start_offset(reduction));
}

/// A guess at the narrowest that the law will be as it passes a panel.
double law_width_at(const Step& step, const Panel& panel) {
  const Reduction& reduction = step.reduction();
  const double x = panel.middle();
  const double start_sd = reduction.problem().start.from_target ? reduction.width() : reduction.problem().start.sigma;
  const double travelled = std::abs(x - start_offset(reduction));
  // A radius spreads as it grows, and a coordinate for as long as the drift takes to bring it here.
  const double spread = reduction.is_radius()
                            ? travelled / std::sqrt(2 * reduction.dim())
                            : std::min(travelled, std::sqrt(travelled / std::abs(step.pull(x) + 1e-300)));
  const double curvature = std::abs(step.pull(panel.high) - step.pull(panel.low)) / panel.width();
  const double in_tail = std::abs(x - reduction.at_score(0)) / 16;
  return std::min({std::max(spread, start_sd / 1.5), 1 / std::sqrt(curvature), std::max(reduction.width(), in_tail)});
}

std::vector<Index> first_groups(const Step& step, const std::vector<Panel>& panels) {
  const auto count = Index(panels.size());
  const double plain_width = std::ranges::max(panels, {}, &Panel::width).width();
  std::vector<double> allowed(count);
  for (Index i = 0; i < count; ++i) {
    const bool is_at_kink = panels[i].width() < 0.75 * plain_width;
    allowed[i] = is_at_kink ? panels[i].width() : std::max(3 * law_width_at(step, panels[i]), panels[i].width());
  }
  // Groups grow gradually away from a narrow place.
  for (Index i = 1; i < count; ++i) allowed[i] = std::min(allowed[i], allowed[i - 1] + 2 * panels[i].width());
  for (Index i = count - 1; i-- > 0;) allowed[i] = std::min(allowed[i], allowed[i + 1] + 2 * panels[i].width());

  std::vector<Index> starts{0};
  double least = allowed[0];
  for (Index i = 1; i < count; ++i) {
    least = std::min(least, allowed[i]);
    if (panels[i].high - panels[starts.back()].low <= least) continue;
    starts.push_back(i);
    least = allowed[i];
  }
  starts.push_back(count);
  return starts;
}

}  // namespace

std::optional<double> start_point(const Reduction& reduction) {
  const model::Start& start = reduction.problem().start;
  return start.from_target || start.sigma > 0 ? std::nullopt : std::optional(start_offset(reduction));
}

Masses start_masses(const Step& step) {
  const Reduction& reduction = step.reduction();
  const model::Start& start = reduction.problem().start;
  const double sd = start.from_target ? reduction.width() : start.sigma;
  const Blur blur(reduction, sd);
  return Masses::of(step.panels_over(start_range(reduction), std::min(step.widest_panel(), 2 * sd)), [&](double x) {
    return start.from_target ? std::exp(reduction.log_target(x)) : blur.density(x, start_offset(reduction));
  });
}

Evolution::Evolution(const Step& step) : step_(&step) {
  const Reduction& reduction = step.reduction();
  const Panel start = start_range(reduction);
  const Panel both{std::min(start.low, reduction.at_score(-9)), std::max(start.high, reduction.at_score(9))};
  lay_out(step.widened(both, 2 * step.widest_panel() + 2 * reduction.width()));
}

void Evolution::lay_out(const Panel& range) {
  range_ = range;
  panels_ = step_->panels_over(range, step_->widest_panel());
  if (panels_.empty()) return;
  const Transition transition(*step_, panels_);
  moves_ = transition.from(panels_);
  if (const std::optional<double> point = start_point(step_->reduction())) {
    first_ = transition.from(*point);
  } else {
    const Masses start = start_masses(*step_);
    first_ = product(transition.from(start.panels), start.at_nodes);
    if (!start.panels.empty()) first_.scale(1 / start.at_nodes.sum());
  }
  work_left_ -= 8e4 * double(panels_.size());
  group_starts_ = first_groups(*step_, panels_);
  project();
}

void Evolution::project() {
  groups_.clear();
  settled_from_ = 0;
  settled_until_ = 0;
  Band gather(moves_.size());
  Band scatter;
  for (std::size_t g = 0; g + 1 < group_starts_.size(); ++g) {
    const Index first = group_starts_[g];
    const Index end = group_starts_[g + 1];
    const Panel group = groups_.emplace_back(Panel{panels_[first].low, panels_[end - 1].high});
    const auto row = Index(scatter.size());
    if (end - first == 1) {
      for (Index k = 0; k < panel_nodes; ++k) {
        gather[first * panel_nodes + k] = {row + k, {1}};
        scatter.push_back({first * panel_nodes + k, {1}});
      }
      continue;
    }
    const Nodal group_weights = group.weights();
    scatter.resize(row + panel_nodes, {first * panel_nodes});
    for (Index p = first; p < end; ++p) {
      const Nodal nodes = panels_[p].nodes();
      const Nodal weights = panels_[p].weights();
      for (int i = 0; i < panel_nodes; ++i) {
        const Nodal shares = group.basis_at(nodes[i]);
        gather[p * panel_nodes + i] = {row, {shares.begin(), shares.end()}};
        for (int k = 0; k < panel_nodes; ++k)
          scatter[row + k].values.push_back(shares[k] * weights[i] / group_weights[k]);
      }
    }
  }
  squares_ = {product(gather, product(moves_, scatter))};
  grouped_first_ = product(gather, first_);
  work_left_ -= 4e4 * double(panels_.size());
}

std::optional<Run> Evolution::carry(std::int64_t steps) {
  if (steps >= settled_from_ && double(steps) <= settled_until_) return settled_;
  Run masses = grouped_first_;
  for (std::size_t j = 0; (steps - 1) >> j != 0; ++j) {
    if (j == squares_.size()) {
      const double cost = cost_of_squaring(squares_.back());
      if (cost > work_left_) return std::nullopt;
      work_left_ -= cost;
      squares_.push_back(product(squares_.back(), squares_.back()));
    }
    if (((steps - 1) >> j) % 2 == 1) masses = product(squares_[j], masses);
  }
  if (steps > settled_from_ && steps > 4) {
    // No later stretch of as many steps changes the law by more than this one does.
    const Run later = product(squares_.back(), masses);
    double change = 1e-16;
    for (Index i = std::min(masses.first, later.first); i < std::max(masses.end(), later.end()); ++i) {
      change += std::abs(later[i] - masses[i]);
    }
    settled_ = masses;
    settled_from_ = steps;
    settled_until_ = change < 1e-11 ? std::ldexp(1e-8 / change, int(squares_.size()) - 1) : 0;
  }
  return masses;
}

bool Evolution::split_where_rough(const Run& masses) {
  const Masses law{groups_, masses};
  std::set<Index> starts(group_starts_.begin(), group_starts_.end());
  for (auto [g, end] = law.occupied(); g < end; ++g) {
    const double error = Interpolant(groups_[g], law.densities(g)).roughness() * groups_[g].width();
    const Index parts = error > 1e-4 ? 4 : (error > 3e-7 ? 2 : 1);
    for (Index k = 1; k < parts; ++k) {
      starts.insert(group_starts_[g] + (group_starts_[g + 1] - group_starts_[g]) * k / parts);
    }
  }
  if (starts.size() == group_starts_.size()) return false;
  group_starts_.assign(starts.begin(), starts.end());
  return true;
}

std::optional<Masses> Evolution::after(std::int64_t steps) {
  while (!panels_.empty()) {
    // The law must have been resolved on its way here too.
    const std::int64_t next = std::min(steps, checked_up_to_ + 1 + checked_up_to_ / 3);
    const std::optional<Run> masses = next == 1 ? first_ : carry(next);
    if (!masses) return std::nullopt;
    if (split_where_rough(next == 1 ? grouped_first_ : *masses)) {
      if (work_left_ > 0) {
        project();
      } else {
        panels_.clear();
      }
      continue;
    }
    const double lost = 1 - masses->sum() - 2e-15 * double(next);
    const Panel wider = step_->widened(range_, range_.width() / 2);
    if (lost > 1e-12 && wider.width() > range_.width() && widenings_left_-- > 0) {
      checked_up_to_ = 1;
      lay_out(wider);
      continue;
    }
    if (!(lost < visible_loss)) return std::nullopt;
    checked_up_to_ = std::max(checked_up_to_, next);
    if (next == steps) return Masses{steps == 1 ? panels_ : groups_, *masses};
  }
  return std::nullopt;
}

}  // namespace mixula::theory
