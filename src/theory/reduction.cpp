#include "theory/reduction.hpp"

#include <tuple>
#include <utility>

#include "model/special.hpp"

namespace mixula::theory {

model::Problem resolve_exactly(Spec spec) {
  const bool is_automatic = std::exchange(spec.auto_step_size, true);
  spec.measure_at = std::int64_t{1};
  model::Problem problem = model::resolve(std::move(spec));
  problem.spec.auto_step_size = is_automatic;
  return problem;
}

Reduction::Reduction(const model::Problem& problem, bool is_radius, Index dim)
    : problem_(&problem), is_radius_(is_radius), dim_(dim) {
  if (is_radius && dim != problem.spec.dim) {
    own_law_ = std::make_shared<model::TabulatedLaw>(
        model::tabulate_laws(problem.target, problem.spec.potential, 1).radius.value());
  }
  law_ = own_law_ ? own_law_.get() : &(is_radius ? problem.laws.radius : problem.laws.coordinate).value();
  // The table's density is that of a chart position.
  const backend::Chart& chart = law_->chart();
  const double x = at_score(0.5);
  const double stretch = is_radius ? x : std::hypot(chart.width, x);
  log_mass_ = log_jacobian(x) - energy(x) + std::log(stretch) - law_->log_density(chart.position_of(chart.centre + x));
}

Reduction Reduction::of_target(const model::Problem& problem) {
  return {problem, problem.target.even, problem.target.radial ? problem.spec.dim : 1};
}

std::optional<Reduction> Reduction::of_chain(const model::Problem& problem) {
  const auto& [spec, target, scheme, start] = std::tie(problem.spec, problem.target, problem.scheme, problem.start);
  if (!target.has_profile() || !problem.keeps_symmetry() || !start.has_identical_coordinates()) return std::nullopt;
  const bool centred = target.even && start.mean_of(0) == target.centre;
  if (target.radial && centred && scheme.commutes_with_rotations) return Reduction(problem, true, spec.dim);
  if (spec.dim == 1 || (target.separable && scheme.acts_by_coordinate)) return Reduction(problem, centred, 1);
  return std::nullopt;
}

double Reduction::gradient(double x) const { return problem_->target.derivative_at(x); }

double Reduction::log_normaliser() const {
  const double half = double(dim_) / 2;
  return log_mass_ + (is_radius_ ? ln2 + half * std::log(pi) - model::log_gamma(half) : 0);
}

std::vector<Panel> Reduction::target_panels() const {
  const auto& nodes = law_->quantile_nodes();
  const auto offset_at = [&](std::size_t i) { return law_->chart().value_at(nodes[i].y) - law_->chart().centre; };
  constexpr std::size_t stride = 4;
  std::vector<Panel> panels;
  for (std::size_t i = 0; i + 1 < nodes.size(); i += stride) {
    panels.push_back({offset_at(i), offset_at(std::min(i + stride, nodes.size() - 1))});
  }
  return panels;
}

double Reduction::target_mean(const Function& f) const {
  double sum = 0;
  for (const Panel& panel : target_panels()) {
    sum += panel.integral([&](double x) {
      const double density = std::exp(log_target(x));
      return density > 0 ? density * f(x) : 0;
    });
  }
  return sum;
}

}  // namespace mixula::theory
