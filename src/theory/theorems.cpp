// The paper's results: their hypotheses, and their exponents by the one recipe that all of their proofs follow.
#include <fmt/core.h>

#include <mixula/theory.hpp>

#include <algorithm>

namespace mixula {
namespace {

Rational c(Rational number) { return number.ceiling(); }

/// KL falls at a rate that errs by d^delta eta^q, and needs a time of order d^time.dim / epsilon^time.inv_epsilon.
struct Recipe {
  Rational q;
  Order time;
  Rational delta;

  [[nodiscard]] Rational g() const { return 1 + 1 / q; }
};

struct Exponents {
  Rational alpha;
  Rational alpha_n;
  Rational ell;
  Rational beta;
};

Order time_under_poincare(Rational moment, Rational beta) { return {moment * c(moment / beta), moment - 1}; }

Recipe gradient_recipe(const Exponents& e) {
  const Rational growth = e.ell + e.alpha_n;
  return {e.alpha, time_under_poincare(growth + 2, e.beta),
          (c(4 * e.ell / e.beta) + std::max(c(4 * e.alpha_n * growth / e.beta), c(2 * e.alpha_n))) / 2};
}

Recipe log_sobolev_recipe(const Exponents& e) { return {e.alpha, {0, 0}, gradient_recipe(e).delta}; }

Recipe hessian_recipe(const Exponents& e) {
  const Rational growth = e.ell + e.alpha_n;
  return {1, time_under_poincare(growth + 3, e.beta),
          (c(4 * growth / e.beta) + c(4 * (growth + 1) * (e.alpha_n + 1) / e.beta)) / 2};
}

Recipe lipschitz_recipe(const Exponents& e) {
  return {1 + e.alpha, {c(4 / e.beta), 1}, (c(4 * e.ell / e.beta) + c(4 * (e.alpha_n + 1) / e.beta)) / 2};
}

Recipe smoothed_recipe(const Exponents& e) {
  return {e.alpha, time_under_poincare(e.alpha_n + 2, e.beta), c(2 * e.alpha_n * e.alpha_n / e.beta)};
}

/// The rate for a metric that is within epsilon once KL is within epsilon^power / d^dim.
Rate through_kl(const Rate& kl, Rational power, Rational dim) {
  const auto converted = [&](const Order& order) {
    return Order{order.dim + dim * order.inv_epsilon, power * order.inv_epsilon};
  };
  return {converted(kl.steps), converted(kl.inverse_step_size)};
}

Complexity complexity_of(const Recipe& recipe, Rational beta) {
  const Order inverse_step{(recipe.time.dim + recipe.delta) / recipe.q, (recipe.time.inv_epsilon + 1) / recipe.q};
  const Rate kl{{recipe.time.dim + inverse_step.dim, recipe.time.inv_epsilon + inverse_step.inv_epsilon}, inverse_step};
  return {recipe.delta, recipe.q, recipe.g(), kl, through_kl(kl, 2, 0), through_kl(kl, 2 * beta, 2)};
}

/// What a printed statement is compared with: the recipe as it stands, before any bound on gamma.
struct Basis {
  Exponents e;
  Recipe r;
  Order kl;
};

PrintedComplexity printed_theorem_1(const Basis& b) {
  const Rational x = b.r.time.dim * b.r.g() + b.r.delta;
  const Rational from_time = b.r.time.inv_epsilon * b.r.g();
  return {{x, b.kl.inv_epsilon},
          0 - b.r.g(),
          Order{x, 2 * from_time + 1 / b.r.q},
          Order{x + 2 * b.kl.inv_epsilon, 2 * b.e.beta * from_time + 1 / b.r.q}};
}

PrintedComplexity printed_theorem_4(const Basis& b) {
  return {b.kl, 0 - b.r.g(), {}, Order{2 * b.kl.dim / b.e.beta + 2 + 4 / b.e.alpha, b.kl.inv_epsilon}};
}

PrintedComplexity printed_theorem_5(const Basis& b) {
  const Rational top = b.e.alpha_n;
  return {{b.r.g() * (1 + b.r.time.dim) + c(2 * top) / 2, (top * top + 2 * top + 2) / b.e.alpha}, b.r.g()};
}

enum Hypothesis : unsigned {
  a1 = 1,
  a2 = 2,
  a4 = 4,
  a5 = 8,
  a6 = 16,
  no_growth = 32,  ///< ell = 0 in A2 if that is assumed, and otherwise in A1.
  lipschitz_gradient = 64,
  lipschitz_hessian = 128,
};

struct Row {
  const char* id;
  const char* name;
  unsigned hypotheses;
  Recipe (*recipe)(const Exponents&);
  PrintedComplexity (*printed)(const Basis&);
  const char* scheme = "ula";
};

constexpr Row rows[]{
    {"thm1", "Theorem 1", a1 | a5, gradient_recipe, printed_theorem_1},
    {"cor1", "Corollary 1", a1 | a4, log_sobolev_recipe,
     [](const Basis& b) { return PrintedComplexity{b.kl, b.r.g()}; }},
    {"thm2", "Theorem 2", a2 | a5, hessian_recipe, [](const Basis& b) { return PrintedComplexity{b.kl, 0 - b.r.g()}; }},
    {"thm3", "Theorem 3", lipschitz_gradient | a2 | a5, lipschitz_recipe,
     [](const Basis& b) { return PrintedComplexity{b.kl, 0}; }},
    {"thm4", "Theorem 4", a1 | no_growth | a5, smoothed_recipe, printed_theorem_4, "smoothed"},
    {"thm5", "Theorem 5", a1 | no_growth | a6, gradient_recipe, printed_theorem_5},
    {"thm5-hessian", "Theorem 5, Hessian variant", a2 | no_growth | a6, hessian_recipe,
     [](const Basis& b) { return PrintedComplexity{{b.kl.dim + 2, b.kl.inv_epsilon}, 2}; }},
    {"thm5-smooth", "Theorem 5, smooth variant", lipschitz_gradient | a2 | no_growth | lipschitz_hessian | a6,
     lipschitz_recipe,
     [](const Basis& b) { return PrintedComplexity{{2 + c(8 / b.e.beta) / 2 + 2 * c(4 / b.e.beta), 2}, 2}; }},
};

std::vector<std::string> obstacles_to(unsigned hypotheses, const Assumptions& assumed) {
  std::vector<std::string> found;
  const auto meets = [&](unsigned wanted, const Finding& finding, std::string_view name) {
    if ((hypotheses & wanted) == 0) return false;
    if (!finding.holds()) {
      found.push_back(fmt::format("{} {}", name, finding.verdict == Verdict::fails ? "fails" : "is not known to hold"));
    }
    return finding.holds();
  };
  const auto narrow = [&](const Smoothness& smoothness, char of, bool flat, bool lipschitz) {
    const Rational alpha = smoothness.terms.at(0).alpha;
    if (flat && smoothness.ell != 0)
      found.push_back(fmt::format("needs ell_{} = 0, not {}", of, to_text(smoothness.ell)));
    if (lipschitz && alpha != 1) found.push_back(fmt::format("needs alpha_{} = 1, not {}", of, to_text(alpha)));
  };
  const auto has = [&](unsigned wanted) { return (hypotheses & wanted) != 0; };
  if (meets(a1 | lipschitz_gradient, assumed.gradient, "A1")) {
    narrow(assumed.gradient, 'G', has(lipschitz_gradient | no_growth), has(lipschitz_gradient));
  }
  if (meets(a2, assumed.hessian, "A2")) narrow(assumed.hessian, 'H', has(no_growth), has(lipschitz_hessian));
  if (meets(~0U, assumed.dissipativity, "A3") && assumed.dissipativity.beta < 1) {
    found.push_back(fmt::format("needs beta >= 1, not {}", to_text(assumed.dissipativity.beta)));
  }
  meets(a4, assumed.log_sobolev, "A4");
  meets(a5, assumed.poincare, "A5");
  meets(a6, assumed.convex_outside, "A6");
  meets(~0U, assumed.stationary_origin, "A7");
  return found;
}

Theorem apply(const Row& row, const Assumptions& assumed) {
  Theorem theorem{row.id, row.name, row.scheme, "", obstacles_to(row.hypotheses, assumed), (row.hypotheses & a6) != 0};
  if (!theorem.obstacles.empty()) return theorem;
  const Smoothness& smoothness = (row.hypotheses & a2) != 0 ? assumed.hessian : assumed.gradient;
  const Exponents e{smoothness.terms.front().alpha, smoothness.terms.back().alpha, smoothness.ell,
                    assumed.dissipativity.beta};
  Recipe recipe = row.recipe(e);
  theorem.printed = row.printed({e, recipe, complexity_of(recipe, e.beta).kl.steps});
  if (theorem.bounds_gamma) {
    // 1 / gamma is bounded by E r^2, which is of order d^(2 / beta).
    recipe.time.dim = recipe.time.dim + std::max(Rational(1), 2 / e.beta);
    theorem.note = "the exponent of d already counts the bound on 1/gamma";
  }
  Complexity complexity = complexity_of(recipe, e.beta);
  if ((row.hypotheses & a4) != 0) {
    complexity.w2 = through_kl(complexity.kl, 2, 0);
    theorem.note = "gamma is the log-Sobolev constant";
  }
  if (theorem.scheme == "smoothed") theorem.note = "KL and TV are to the smoothed target, with mu = sqrt(eta)";
  theorem.corrected = complexity;
  return theorem;
}

}  // namespace

std::vector<Theorem> theorems_for(const Assumptions& assumptions) {
  std::vector<Theorem> theorems;
  for (const Row& row : rows) theorems.push_back(apply(row, assumptions));
  return theorems;
}

}  // namespace mixula
