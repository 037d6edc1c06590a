// The paper's supporting lemmas as numbers, with the repairs that docs/theory.md lists.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/special.hpp"
#include "theory/figures.hpp"

namespace mixula::theory {
namespace {

/// A1 with ell = 0 and every constant known.
class WeakSmoothness {
 public:
  [[nodiscard]] static std::optional<WeakSmoothness> of(const Smoothness& gradient) {
    const auto has_constant = [](const HolderTerm& term) { return term.constant.has_value(); };
    if (!gradient.holds() || gradient.ell != 0 || !std::ranges::all_of(gradient.terms, has_constant))
      return std::nullopt;
    return WeakSmoothness(gradient.terms);
  }

  [[nodiscard]] double alpha() const { return terms_.front().alpha.value(); }
  [[nodiscard]] double count() const { return double(terms_.size()); }
  /// L = max(1, L_i)
  [[nodiscard]] double largest() const {
    return std::max(1.0, std::ranges::max(terms_, {}, &HolderTerm::constant).constant.value());
  }

  /// Of f(L_i, alpha_i).
  [[nodiscard]] double sum(const std::function<double(double, double)>& f) const {
    double total = 0;
    for (const HolderTerm& term : terms_) total += f(term.constant.value(), term.alpha.value());
    return total;
  }

 private:
  explicit WeakSmoothness(std::vector<HolderTerm> terms) : terms_(std::move(terms)) {}

  std::vector<HolderTerm> terms_;
};

/// E |xi|^order for a p-generalised normal.
double generalised_moment(double p, double order) {
  return std::pow(p, order / p) * std::exp(model::log_gamma((order + 1) / p) - model::log_gamma(1 / p));
}

/// Lemma 27. Over a product, r^beta is bounded by a multiple of the sum of |x_j|^beta.
double transport_constant(const Reduction& reduction, double a, double beta) {
  const double tau = a / (4 * beta);
  const auto copies = double(reduction.copies());
  const double rate = tau * std::max(1.0, std::pow(copies, beta / 2 - 1));
  const double log_mean = copies * log_mean_of_exp(reduction, [&](double size) { return rate * std::pow(size, beta); });
  return 2 * std::pow((1.5 + log_mean) / tau, 1 / beta);
}

}  // namespace

Figures convexity_bounds(const Assumptions& assumed) {
  const std::optional<WeakSmoothness> smooth = WeakSmoothness::of(assumed.gradient);
  const double radius = assumed.convex_outside.holds() ? assumed.convex_outside.constant.value_or(0) : 0;
  if (!smooth || radius == 0) return {};
  const double size = smooth->sum([&](double l, double alpha) { return l * std::pow(radius, 1 + alpha); });
  return {{"printed_oscillation_bound", "2 sum L_i R^(1 + alpha_i), Lemma 14's bound; it can fail in one dimension",
           2 * size},
          {"printed_log_gamma_factor", "Theorem 5's lower bound on gamma has exp of this as a factor", -8 * size}};
}

Figures smoothing_bounds(const model::Problem& problem, const Assumptions& assumed) {
  const std::optional<WeakSmoothness> smooth = WeakSmoothness::of(assumed.gradient);
  if (!smooth || !problem.scheme.smoothing) return {};
  const double p = problem.scheme.smoothing->p;
  const double mu = problem.scheme.smoothing->width(problem.spec.step_size);
  if (mu == 0) return {};
  const auto d = double(problem.spec.dim);
  const double m = mu * std::sqrt(d * generalised_moment(p, 2));
  const double energy_gap =
      smooth->sum([m](double l, double alpha) { return l * std::pow(m, 1 + alpha) / (1 + alpha); });
  const double gradient_gap = smooth->sum([m](double l, double alpha) { return l * std::pow(m, alpha); });

  const double alpha = smooth->alpha();
  const double nl = smooth->count() * smooth->largest();
  const double lead = nl * std::pow(mu, 1 + alpha) / (1 + alpha);
  const double low_p = std::min(p, 2.0);
  return {{"mu", fmt::format("the width of the smoothing, with p = {}", p), mu},
          {"energy_gap", "bounds |U_mu - U|", energy_gap},
          {"gradient_gap", "bounds |grad U_mu - grad U|", gradient_gap},
          {"smoothed_lipschitz", "bounds the Lipschitz constant of grad U_mu",
           std::sqrt(generalised_moment(p, 2 * p - 2)) * gradient_gap / mu},
          {"gradient_variance", "bounds E |grad U(x + mu xi) - grad U_mu|^2", gradient_gap * gradient_gap},
          {"smoothed_poincare_factor", "exp(-2 energy_gap): the smoothed target's gamma is at least this share",
           std::exp(-2 * energy_gap)},
          {"printed_energy_gap", "as Lemma 10(i) prints it; it can fail", lead * std::pow(d, 2 / low_p)},
          {"printed_gradient_gap", "as Lemma 10(ii) prints it; it can fail", lead * std::pow(d, p > 2 ? 2.5 : 3 / p)},
          {"printed_smoothed_lipschitz", "as Lemma 10(iii) prints it",
           nl * std::pow(mu, alpha - 1) * std::pow(d, p > 2 ? 2 : 2 / p)},
          {"printed_gradient_variance", "as Lemma 12 prints it; it can fail for p > 2",
           4 * nl * nl * std::pow(mu, 2 * alpha) * std::pow(d, 2 * alpha / p)},
          {"printed_smoothed_poincare_factor", "as Lemma 11 prints it",
           std::exp(-4 * smooth->largest() * std::pow(mu, 1 + alpha) * std::pow(d, (1 + alpha) / low_p))}};
}

Figures moment_bounds(const model::Problem& problem, const Assumptions& assumed) {
  const Dissipativity& dissipativity = assumed.dissipativity;
  if (!dissipativity.holds()) return {};
  const Rational order = Rational::nearest(problem.spec.moment_order);
  const double s = order.value();
  Figures figures;
  if (assumed.gradient.holds()) {
    const Rational growth = assumed.gradient.ell + assumed.gradient.terms.back().alpha;
    const char* whose = dissipativity.beta > 2 ? "of chains that have not escaped" : "at every step";
    figures = {{"moment_exponent", fmt::format("E |x|^{} {} is of order d to this", s, whose),
                (order / dissipativity.beta).ceiling().value()},
               {"gradient_moment_exponent", fmt::format("likewise E |grad U|^{}", s),
                (order * growth / dissipativity.beta).ceiling().value()}};
  }
  if (!dissipativity.a || !dissipativity.b) return figures;
  const double a = *dissipativity.a;
  const double b = *dissipativity.b;
  const double beta = dissipativity.beta.value();
  if (problem.target.has_profile() && beta >= 1) {
    figures.push_back({"transport_constant", "W_beta <= this (KL^(1/beta) + (KL/2)^(1/(2 beta)))",
                       transport_constant(Reduction::of_target(problem), a, beta)});
  }
  const std::optional<WeakSmoothness> smooth = WeakSmoothness::of(assumed.gradient);
  if (!smooth) return figures;
  const double radius = std::pow(2 * b / a, 1 / beta);
  const double inside = smooth->sum([&](double /*l*/, double alpha) { return std::pow(radius, 1 + alpha); });
  figures.push_back({"growth_offset", "U(x) >= U(0) + a r^beta / (2 beta) - this",
                     b / beta + smooth->largest() * inside / (1 + smooth->alpha())});
  if (2 * assumed.gradient.terms.back().alpha > dissipativity.beta || (order / 2).denominator != 1) return figures;
  const auto d = double(problem.spec.dim);
  figures.insert(figures.end(),
                 {{"moment_start", fmt::format("bounds m_{0} of N(0, I/L) plus m_{0} of the target", s),
                   2 * std::pow(s * d * (3 * a + b + 3) / a, s / beta)},
                  {"moment_growth", fmt::format("bounds the growth of m_{} in a unit of time", s),
                   std::pow(s, s) * std::pow(d * (3 * a + 2 * b + 3) / std::min(1.0, a), (s - 2) / beta + 1)},
                  {"moment_step_limit", "the largest eta that this holds for",
                   std::min(1.0, a / (2 * std::pow(smooth->count() * smooth->largest(), 2))) / 2}});
  return figures;
}

}  // namespace mixula::theory
