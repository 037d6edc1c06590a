#include "theory/figures.hpp"

#include <fmt/core.h>

#include <mixula/exact_law.hpp>

#include <algorithm>
#include <limits>
#include <map>

#include "model/special.hpp"
#include "model/stability.hpp"
#include "theory/blur.hpp"
#include "theory/envelope.hpp"
#include "theory/poincare.hpp"
#include "theory/transition.hpp"

namespace mixula::theory {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double size_moment(const Reduction& reduction, double order) {
  return std::exp(log_mean_of_exp(reduction, [order](double size) { return order * std::log(size); }));
}

/// The root of a sum of squares is an integral of exponentials, whose means factor over the copies.
double mean_norm_of_product(const Reduction& reduction) {
  const auto copies = double(reduction.copies());
  const Masses law = Masses::of(reduction.target_panels(), [&](double x) { return std::exp(reduction.log_target(x)); });
  const double total = law.at_nodes.sum();
  const double typical = copies * std::pow(reduction.at_score(1), 2);
  constexpr double spacing = 0.5;
  double sum = 0;
  for (int i = -160; i <= 80; ++i) {
    const double t = std::exp(spacing * i) / typical;
    double missing = 0;
    Index node = 0;
    for (const Panel& panel : law.panels) {
      for (const double x : panel.nodes()) missing += law.at_nodes[node++] * std::expm1(-t * x * x);
    }
    sum -= std::expm1(copies * std::log1p(std::max(missing / total, -1.0))) / std::sqrt(t);
  }
  return sum * spacing / (2 * std::sqrt(pi));
}

void add_quantiles(const Reduction& reduction, Figures& figures) {
  const model::Problem& problem = reduction.problem();
  const Spec& spec = problem.spec;
  const bool has_p_norm = spec.potential.name == "gen-gaussian";
  const model::TabulatedLaw law = has_p_norm
                                      ? model::power_radius_law(problem.target.tail_exponent, spec.dim)
                                      : (problem.target.radial ? problem.laws.radius : problem.laws.coordinate).value();
  const char* of = has_p_norm ? "the p-norm" : (problem.target.radial ? "r" : "a coordinate");
  for (const int percent : {1, 10, 50, 90, 99}) {
    figures.push_back({fmt::format("q{:02}", percent), fmt::format("{}% quantile of {}", percent, of),
                       law.value_at_score(model::normal_score(percent / 100.0, 1 - percent / 100.0))});
  }
}

/// Of U over one copy, for a Gaussian start at this offset.
double start_energy(const Reduction& reduction, double offset, double sigma) {
  const Blur blur(reduction, sigma);
  const auto weighted = [&](double x) { return blur.density(x, offset) * reduction.energy(x); };
  const double tolerance = 1e-13 * (1 + std::abs(reduction.energy(blur.centre(offset) + sigma)));
  constexpr Index parts = 8;
  double sum = 0;
  for (Index k = 0; k < parts; ++k) sum += integrate(weighted, blur.reach(offset).part(k, parts), tolerance);
  return sum;
}

}  // namespace

double log_mean_of_exp(const Reduction& reduction, const Function& tilt) {
  std::vector<double> logs;
  for (const double side : {1.0, -1.0}) {
    if (side < 0 && reduction.is_radius()) break;
    const auto height = [&](double s) { return s + reduction.log_target(side * std::exp(s)) + tilt(std::exp(s)); };
    const std::vector<double> modes = model::modes_of_log_size(reduction.problem().target, height);
    const auto law = model::TabulatedLaw::tabulate({.logarithmic = true}, height, modes);
    if (!law) return infinity;
    const double median = std::log(law->value_at_score(0));
    logs.push_back(height(median) - law->log_density(median));
  }
  const auto [least, most] = std::ranges::minmax(logs);
  return logs.size() == 1 ? most : most + std::log1p(std::exp(least - most));
}

Figures target_figures(const Reduction& reduction) {
  const auto copies = double(reduction.copies());
  const double first = size_moment(reduction, 1);
  const double second = size_moment(reduction, 2);
  const double others = copies > 1 ? copies * (copies - 1) * second * second : 0;
  Figures figures{{"log_Z", "log of the integral of exp(-U)", copies * reduction.log_normaliser()},
                  {"E_r", "E r", copies > 1 && std::isfinite(first) ? mean_norm_of_product(reduction) : first},
                  {"E_r2", "E r^2", copies * second},
                  {"E_r4", "E r^4", copies * size_moment(reduction, 4) + others},
                  {"E_U", "E U", copies * reduction.target_mean([&](double x) { return reduction.energy(x); })}};
  if (const double centre = reduction.problem().target.centre; centre != 0) {
    figures.insert(figures.begin(), {"centre", "r is measured from this value of every coordinate", centre});
  }
  add_quantiles(reduction, figures);
  return figures;
}

Figures poincare_figures(const Reduction& reduction, const Assumptions& assumed) {
  const Gaps gaps = spectral_gaps(reduction);
  Figures figures{{"poincare", "gamma in Var f <= E |grad f|^2 / gamma", gaps.least()}};
  if (gaps.angular) {
    figures.push_back({"gap_l0", "the spectral gap among radial (in one dimension, even) functions", gaps.radial});
    figures.push_back({"gap_l1", "the gap among first harmonics (in one dimension, odd functions)", *gaps.angular});
  }
  const Property& convexity = assumed.convex_outside;
  if (const auto envelope = convex_envelope(reduction, convexity.holds() ? convexity.constant.value_or(0) : 0)) {
    const double factor = std::exp(-envelope->oscillation);
    figures.insert(figures.end(),
                   {{"oscillation", "max (U - V), with V the convex envelope of the profile", envelope->oscillation},
                    {"holley_stroock_factor", "exp(-oscillation)", factor},
                    {"envelope_poincare", "gamma of exp(-V)", envelope->poincare},
                    {"holley_stroock_bound", "their product, a lower bound on gamma", factor * envelope->poincare}});
  } else if (convexity.holds() && convexity.constant == 0 && reduction.dim() > 1) {
    const double second = size_moment(reduction, 2);
    const auto d = double(reduction.dim());
    figures.insert(figures.end(), {{"convex_lower_bound", "(d - 1) / E r^2, for a convex radial U", (d - 1) / second},
                                   {"convex_upper_bound", "d / E r^2", d / second}});
  }
  return figures;
}

Figures start_figures(const Reduction& reduction) {
  const model::Problem& problem = reduction.problem();
  const model::Start& start = problem.start;
  const auto figure = [](double kl) { return Figures{{"initial_kl", "KL of the start to the target", kl}}; };
  if (start.sample) return {};
  if (start.from_target || start.sigma == 0) return figure(start.from_target ? 0 : infinity);
  const Index dim = problem.spec.dim;
  std::map<double, double> copies_at;
  if (problem.target.radial) {
    copies_at[start.distance_from(problem.target.centre, dim)] = 1;
  } else {
    for (const double mean : start.mean)
      copies_at[mean - problem.target.centre] += double(dim) / double(start.mean.size());
  }
  double kl = double(reduction.copies()) * reduction.log_normaliser() -
              double(dim) / 2 * (1 + std::log(2 * pi * start.sigma * start.sigma));
  for (const auto& [offset, copies] : copies_at) kl += copies * start_energy(reduction, offset, start.sigma);
  return figure(std::max(kl, 0.0));
}

Figures step_figures(const model::Problem& problem) {
  const Spec& spec = problem.spec;
  if (spec.auto_step_size || spec.step_size == 0) return {};
  Figures figures;
  if (problem.limits_follow_from_profile()) {
    figures.push_back({"flip_radius",
                       fmt::format("past this {}, plain ULA overshoots further at each step, and escapes",
                                   problem.target.radial ? "r" : "|x_j|"),
                       model::flip_radius(problem.target, spec.step_size).value_or(infinity)});
  }
  if (std::optional<ExactLaw> law = ExactLaw::of(spec)) {
    for (const auto& [metric, name] : {std::pair{"kl", "KL"}, std::pair{"tv", "TV"}, std::pair{"w2", "W2"}}) {
      if (const std::optional<double> bias = law->stationary(metric)) {
        figures.push_back({fmt::format("stationary_{}", metric),
                           fmt::format("{} to the target of the law that {} settles to", name, spec.scheme.name),
                           *bias});
      }
    }
  }
  return figures;
}

}  // namespace mixula::theory
