#include "theory/known_constants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "theory/gaussian_axes.hpp"

namespace mixula::theory {
namespace {

constexpr Verdict known = Verdict::known;

/// Adds the bound of one summand of U. A bracket covers any with a smaller ell, at three times the constant.
void add(Smoothness& sum, Rational ell, Rational alpha, std::optional<double> constant) {
  if (sum.verdict == Verdict::fails) return;
  sum.verdict = known;
  const auto tripled = [](std::optional<double>& value) { value = value ? std::optional(3 * *value) : std::nullopt; };
  if (ell > sum.ell && sum.ell > 0) {
    for (HolderTerm& term : sum.terms) tripled(term.constant);
  }
  if (ell < sum.ell && ell > 0) tripled(constant);
  sum.ell = std::max(sum.ell, ell);
  const auto same = std::ranges::lower_bound(sum.terms, alpha, std::less(), &HolderTerm::alpha);
  if (same == sum.terms.end() || same->alpha != alpha) {
    sum.terms.insert(same, {alpha, constant});
  } else {
    same->constant = same->constant && constant ? std::optional(*same->constant + *constant) : std::nullopt;
  }
}

Smoothness unbounded_near_origin(std::string_view what, Rational power) {
  if (power == 0) return {{Verdict::fails, fmt::format("the {} jumps at the origin", what)}};
  return {{Verdict::fails, fmt::format("the {} grows like r^({}) towards the origin", what, to_text(power))}};
}

/// Adds weight |x|^power, where x is a point or one coordinate.
void add_power(Assumptions& sum, double weight, Rational power, double holder_factor = 1) {
  const double a = power.value();
  const double size = std::abs(weight) * a;
  if (power <= 1) {
    sum.gradient = unbounded_near_origin("gradient", power - 1);
  } else if (power <= 2) {
    add(sum.gradient, 0, power - 1, size * std::exp2(2 - a) * holder_factor);
  } else {
    add(sum.gradient, power - 2, 1, size * (a - 1));
  }
  if (power < 2) {
    sum.hessian = power == 1 ? unbounded_near_origin("gradient", 0) : unbounded_near_origin("Hessian", power - 2);
  } else if (power > 3) {
    add(sum.hessian, power - 3, 1, size * (a - 1) * (a - 2));
  } else if (power > 2) {
    add(sum.hessian, 0, power - 2, size * (a - 1));
  }
}

double number(const model::Problem& problem, const std::string& name) {
  return problem.spec.potential.parameters.at(name).values.front();
}

Assumptions gaussian(const model::Problem& problem) {
  const auto [narrowest, widest] = std::ranges::minmax(gaussian_axes(problem), {}, &Axis::variance);
  const double least = 1 / widest.variance;
  return {.gradient = {{known}, 0, {{1, 1 / narrowest.variance}}},
          .dissipativity = {{known}, 2, least, 0},
          .log_sobolev = {{known}, least},
          .poincare = {{known}, least},
          .convex_outside = {{known}, 0}};
}

Assumptions power_mix(const model::Problem& problem) {
  const auto& parameters = problem.spec.potential.parameters;
  std::map<double, double> weights;
  for (std::size_t i = 0; i < parameters.at("exponents").values.size(); ++i) {
    weights[parameters.at("exponents").values[i]] += parameters.at("weights").values[i];
  }
  std::erase_if(weights, [](const auto& term) { return term.second == 0; });
  Assumptions sum;
  for (const auto& [exponent, weight] : weights) add_power(sum, weight, Rational::nearest(exponent));
  const auto [top, top_weight] = *weights.rbegin();
  sum.dissipativity = {{known}, Rational::nearest(top)};
  if (std::ranges::all_of(weights, [](const auto& term) { return term.second > 0; })) {
    sum.dissipativity.a = top * top_weight;
    sum.dissipativity.b = 0;
    if (weights.begin()->first >= 1) sum.convex_outside = {{known}, 0};
  }
  if (top > 1 && !sum.convex_outside.holds()) sum.convex_outside = {{known}};
  return sum;
}

Assumptions linear_tails(const model::Problem& problem) {
  const std::vector<double>& exponents = problem.spec.potential.parameters.at("exponents").values;
  const auto count = double(exponents.size());
  Assumptions sum{.dissipativity = {{known}, 1, count, count}, .convex_outside = {{known}, 0}};
  for (const double a : exponents) {
    const Rational exact = Rational::nearest(a);
    add(sum.gradient, 0, std::min(exact, Rational(1)), a >= 1 ? a : std::exp2(1 - a));
    if (exact < 1) {
      sum.hessian = unbounded_near_origin("Hessian", exact - 1);
    } else if (exact > 1 && exact < 2) {
      add(sum.hessian, 0, exact - 1, a);
    } else {
      add(sum.hessian, 0, 1, std::nullopt);
    }
  }
  return sum;
}

Assumptions double_well(const model::Problem& /*problem*/) {
  return {.gradient = {{known}, 2, {{1, 3}}},
          .hessian = {{known}, 1, {{1, 3}}},
          .dissipativity = {{known}, 4, 0.5, 0.5},
          .convex_outside = {{known}, 1}};
}

Assumptions ripple(const model::Problem& problem) {
  return {.gradient = {{known}, 0, {{1, problem.target.smoothness}}},
          .hessian = {{known}, 0, {{1}}},
          .dissipativity = {{known}, 2, 1},
          .convex_outside = {{known}, number(problem, "radius")}};
}

Assumptions gen_gaussian(const model::Problem& problem) {
  const double p = number(problem, "p");
  const double stretch = std::pow(double(problem.spec.dim), 1 - p / 2);
  Assumptions sum{.dissipativity = {{known}, Rational::nearest(p), std::min(1.0, stretch), 0}};
  add_power(sum, 1 / p, Rational::nearest(p), stretch);
  if (p >= 1) sum.convex_outside = {{known}, 0};
  if (p > 1 && p < 2) sum.gradient.note = "L grows with d, which the theorems' exponents do not count";
  if (p > 2) sum.dissipativity.note = "a falls with d, which the theorems' exponents do not count";
  return sum;
}

Assumptions student_t(const model::Problem& problem) {
  const double power = number(problem, "nu") + double(problem.spec.dim);
  const Finding heavy{Verdict::fails, "the tails fall like a power of r"};
  return {.gradient = {{known}, 0, {{1, power / (number(problem, "nu") * std::pow(number(problem, "scale"), 2))}}},
          .hessian = {{known}, 0, {{1}}},
          .dissipativity = {{Verdict::fails, fmt::format("<grad U, x> stays under nu + d = {}", power)}},
          .log_sobolev = {heavy},
          .poincare = {heavy}};
}

}  // namespace

void infer_inequalities(Assumptions& assumptions, Verdict verdict) {
  if (!assumptions.dissipativity.holds()) return;
  const auto infer = [&](Property& inequality, Rational least_beta, std::string_view law) {
    if (inequality.verdict != Verdict::unknown) return;
    inequality = {{verdict}};
    if (assumptions.dissipativity.beta < least_beta) {
      inequality = {{Verdict::fails, fmt::format("the tails are heavier than {}", law)}};
    }
  };
  infer(assumptions.log_sobolev, 2, "a Gaussian's");
  infer(assumptions.poincare, 1, "an exponential's");
}

std::optional<Assumptions> known_assumptions(const model::Problem& problem) {
  static const std::map<std::string, Assumptions (*)(const model::Problem&)> table{
      {"gaussian", gaussian},   {"power-mix", power_mix},     {"linear-tails", linear_tails}, {"ripple", ripple},
      {"student-t", student_t}, {"double-well", double_well}, {"gen-gaussian", gen_gaussian}};
  const auto row = table.find(problem.spec.potential.name);
  if (row == table.end()) return std::nullopt;
  Assumptions found = row->second(problem);
  if (found.hessian.verdict == Verdict::unknown) found.hessian = {{known, "the Hessian is constant"}, 0, {{1, 0}}};
  found.stationary_origin = {known};
  if (problem.spec.potential.name == "gaussian") found.stationary_origin.note = "with the origin at the mean";
  infer_inequalities(found, known);
  return found;
}

}  // namespace mixula::theory
