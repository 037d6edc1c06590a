#pragma once

#include <mixula/theory.hpp>

#include <array>

namespace mixula::theory {

[[nodiscard]] inline const char* name_of(Verdict verdict) {
  return std::array{"unknown", "fails", "known", "estimated", "given"}.at(std::size_t(verdict));
}

/// Calls visit(label, name, assumption) for each.
template <class Visit>
void for_each_assumption(const Assumptions& assumed, const Visit& visit) {
  visit("A1", "gradient", assumed.gradient);
  visit("A2", "hessian", assumed.hessian);
  visit("A3", "dissipativity", assumed.dissipativity);
  visit("A4", "log_sobolev", assumed.log_sobolev);
  visit("A5", "poincare", assumed.poincare);
  visit("A6", "convex_outside", assumed.convex_outside);
  visit("A7", "stationary_origin", assumed.stationary_origin);
}

/// Calls visit(metric, rate, printed order if there is one) for each metric of a theorem that applies.
template <class Visit>
void for_each_rate(const Complexity& corrected, const PrintedComplexity& printed, const Visit& visit) {
  visit("kl", corrected.kl, std::optional(printed.kl));
  visit("tv", corrected.tv, printed.tv);
  visit("w_beta", corrected.w_beta, printed.w_beta);
  if (corrected.w2) visit("w2", *corrected.w2, std::optional<Order>());
}

}  // namespace mixula::theory
