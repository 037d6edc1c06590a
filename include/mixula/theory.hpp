// What the paper "Non-convex sampling for a mixture of locally smooth potentials" says of a potential, and the exact
// figures of a radial or separable target. docs/theory.md has the definitions.
#pragma once

#include <mixula/rational.hpp>
#include <mixula/spec.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mixula {

enum class Verdict {
  unknown,
  fails,
  known,      ///< Holds, from the potential's form.
  estimated,  ///< Holds as far as a numerical search shows.
  given       ///< Claimed; where there is a potential, no counterexample was found.
};

struct Finding {
  Finding(Verdict found = Verdict::unknown, std::string remark = {}) : verdict(found), note(std::move(remark)) {}

  Verdict verdict;
  std::string note;  ///< Why it fails, with a counterexample if there is one; or a caveat.

  [[nodiscard]] bool holds() const { return verdict != Verdict::unknown && verdict != Verdict::fails; }
};

struct HolderTerm {
  Rational alpha;
  std::optional<double> constant{};
};

/// |f(x) - f(y)| <= (1 + |x|^ell + |y|^ell) sum of constant |x - y|^alpha, with no first bracket when ell = 0.
struct Smoothness : Finding {
  Rational ell{};
  std::vector<HolderTerm> terms{};  ///< By increasing alpha; at least one where it holds.
};

/// <grad U(x), x> >= a |x|^beta - b.
struct Dissipativity : Finding {
  Rational beta{};
  std::optional<double> a{};
  std::optional<double> b{};
};

struct Property : Finding {
  std::optional<double> constant{};
};

struct Assumptions {
  Smoothness gradient{};          ///< A1
  Smoothness hessian{};           ///< A2
  Dissipativity dissipativity{};  ///< A3
  Property log_sobolev{};         ///< A4, with gamma
  Property poincare{};            ///< A5, with gamma
  Property convex_outside{};      ///< A6, with the radius R
  Finding stationary_origin{};    ///< A7
};

/// The order d^dim (1 / epsilon)^inv_epsilon, up to logarithms and an unknown constant.
struct Order {
  Rational dim;
  Rational inv_epsilon;
};

struct Rate {
  Order steps;
  Order inverse_step_size;
};

struct Complexity {
  Rational delta;  ///< The error of a step is of order d^delta eta^q.
  Rational q;
  Rational inv_gamma;  ///< The power of 1 / gamma in the steps; that in 1 / eta is one less.
  Rate kl;
  Rate tv;
  Rate w_beta;
  std::optional<Rate> w2{};  ///< Where a log-Sobolev inequality gives a better one.
};

/// The steps as the paper states them, for the metrics that it states.
struct PrintedComplexity {
  Order kl;
  Rational inv_gamma;
  std::optional<Order> tv{};
  std::optional<Order> w_beta{};
};

struct Theorem {
  std::string id;      ///< "thm1" to "thm5", "cor1", "thm5-hessian" or "thm5-smooth".
  std::string name;    ///< "Theorem 1"
  std::string scheme;  ///< "ula" or "smoothed"
  std::string note{};
  std::vector<std::string> obstacles{};  ///< The hypotheses that the potential is not known to meet.
  bool bounds_gamma = false;             ///< Whether the exponents of d already count a bound on 1 / gamma.
  // Both are set when there is no obstacle.
  std::optional<Complexity> corrected{};
  std::optional<PrintedComplexity> printed{};
};

/// Reads constants by the names alpha_G, L_G, ell_G, alpha_H, L_H, ell_H, beta, a, b, log_sobolev, poincare and R. A
/// value is a number, a fraction or a list of them; the last three can also be "yes". Throws InputError.
[[nodiscard]] Assumptions claimed_assumptions(const std::vector<Setting>& constants);

/// Every result of the paper, whether or not it applies.
[[nodiscard]] std::vector<Theorem> theorems_for(const Assumptions& assumptions);

struct Bound {
  std::string theorem;
  Rational dim;
  Rational inv_epsilon;
};

/// The corrected order of the steps under the applicable theorem with the smallest exponent of d, for the spec's
/// potential and scheme: for "kl", "tv", "w_beta", and for "w1" and "w2" where W_beta bounds them. Throws InputError.
[[nodiscard]] std::optional<Bound> best_bound(const Spec& spec, std::string_view metric);

/// One number about a target, a start or a step.
struct Figure {
  std::string name;
  std::string meaning;
  double value;  ///< May be infinite.
};

struct FigureGroup {
  std::string name;
  std::vector<Figure> figures;
};

struct Theory {
  std::optional<Spec> spec{};  ///< With its defaults filled in.
  Assumptions assumptions{};
  std::vector<Theorem> theorems{};
  std::string uncovered{};  ///< Why no theorem covers the spec's scheme or schedule, if none does.
  std::vector<FigureGroup> groups{};

  [[nodiscard]] std::optional<double> figure(std::string_view name) const;
};

/// The claims are checked, and then stand in for what was found. A `step_size` of 0 leaves out the figures that need
/// one. Throws InputError.
[[nodiscard]] Theory theory_of(const Spec& spec, const Assumptions& claims = {});
/// From constants alone.
[[nodiscard]] Theory theory_of(const Assumptions& claims);

[[nodiscard]] std::string to_text(const Theory& theory);
[[nodiscard]] std::string to_json(const Theory& theory);

}  // namespace mixula
