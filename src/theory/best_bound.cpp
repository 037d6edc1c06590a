#include "theory/best_bound.hpp"

#include <fmt/core.h>

#include <mixula/theory.hpp>

#include <tuple>

#include "theory/assumptions.hpp"
#include "theory/reduction.hpp"

namespace mixula {

std::string theory::why_uncovered(const model::Problem& problem) {
  const Component& scheme = problem.spec.scheme;
  if (scheme.name != "ula" && scheme.name != "smoothed")
    return fmt::format("no theorem covers the scheme {}", scheme.name);
  if (scheme.parameters.contains("mu")) return "Theorem 4 takes mu = sqrt(eta), so leave scheme.mu unset";
  if (problem.spec.step_decay != 0) return "the theorems' orders are for a constant step";
  if (problem.preconditioning.is_wanted()) return "no theorem covers a preconditioner";
  return "";
}

std::optional<Bound> best_bound(const Spec& spec, std::string_view metric) {
  const bool is_transport = metric == "w1" || metric == "w2" || metric == "w_beta";
  if (!is_transport && metric != "kl" && metric != "tv") return std::nullopt;
  const model::Problem problem = theory::resolve_exactly(spec);
  if (!theory::why_uncovered(problem).empty()) return std::nullopt;
  const Assumptions assumptions = theory::exponents_of(problem);
  const Rational order = metric == "w_beta" ? Rational::nearest(problem.spec.beta.value()) : (metric == "w1" ? 1 : 2);

  std::optional<Bound> best;
  for (const Theorem& theorem : theorems_for(assumptions)) {
    if (!theorem.corrected || theorem.scheme != spec.scheme.name) continue;
    const Complexity& complexity = *theorem.corrected;
    const bool by_w2 = complexity.w2 && order <= 2;
    if (is_transport && !by_w2 && order > assumptions.dissipativity.beta) continue;
    const Rate& rate =
        is_transport ? (by_w2 ? *complexity.w2 : complexity.w_beta) : (metric == "kl" ? complexity.kl : complexity.tv);
    const auto [dim, inv_epsilon] = rate.steps;
    if (best && std::tie(best->dim, best->inv_epsilon) <= std::tie(dim, inv_epsilon)) continue;
    const bool is_to_smoothed = theorem.scheme == "smoothed" && !is_transport;
    best = Bound{theorem.name + (is_to_smoothed ? " (to the smoothed target)" : ""), dim, inv_epsilon};
  }
  return best;
}

}  // namespace mixula
