#include <mixula/theory.hpp>

#include <algorithm>

#include "input/checks.hpp"
#include "theory/assumptions.hpp"
#include "theory/best_bound.hpp"
#include "theory/figures.hpp"

namespace mixula {
namespace {

void add_group(Theory& theory, std::string name, theory::Figures figures) {
  if (!figures.empty()) theory.groups.push_back({std::move(name), std::move(figures)});
}

/// Neither inequality can hold with more than the spectral gap.
void check_claim(const Property& claim, std::optional<double> gap, Property& found) {
  if (!claim.holds() || found.verdict == Verdict::fails) return;
  found = claim;
  if (gap && claim.constant > *gap * (1 + 1e-5)) {
    found.verdict = Verdict::fails;
    found.note = fmt::format("as claimed: the spectral gap is {:.6g}", *gap);
  } else if (claim.constant) {
    found.note = gap ? fmt::format("the spectral gap is {:.6g}", *gap) : "the constant was not checked";
  }
}

}  // namespace

std::optional<double> Theory::figure(std::string_view name) const {
  for (const FigureGroup& group : groups) {
    const auto found = std::ranges::find(group.figures, name, &Figure::name);
    if (found != group.figures.end()) return found->value;
  }
  return std::nullopt;
}

Theory theory_of(const Spec& spec, const Assumptions& claims) {
  if (spec.step_size != 0) require_positive("step_size", spec.step_size);
  const model::Problem problem = theory::resolve_exactly(spec);
  Theory found{problem.spec, theory::assumptions_of(problem, claims), {}, theory::why_uncovered(problem)};
  Assumptions& assumed = found.assumptions;
  if (problem.target.has_profile()) {
    const theory::Reduction reduction = theory::Reduction::of_target(problem);
    add_group(found, "target", theory::target_figures(reduction));
    add_group(found, "poincare", theory::poincare_figures(reduction, assumed));
    add_group(found, "start", theory::start_figures(reduction));
    if (const std::optional<double> gap = found.figure("poincare"); gap > 0 && !assumed.poincare.constant) {
      if (!assumed.poincare.holds()) assumed.poincare = {{Verdict::estimated}};
      assumed.poincare.constant = gap;
    }
  }
  const std::optional<double> gap = assumed.poincare.constant;
  check_claim(claims.log_sobolev, gap, assumed.log_sobolev);
  check_claim(claims.poincare, gap, assumed.poincare);
  found.theorems = theorems_for(assumed);
  add_group(found, "step", theory::step_figures(problem));
  add_group(found, "convexity", theory::convexity_bounds(assumed));
  add_group(found, "smoothing", theory::smoothing_bounds(problem, assumed));
  add_group(found, "moments", theory::moment_bounds(problem, assumed));
  return found;
}

Theory theory_of(const Assumptions& claims) {
  Theory found;
  Assumptions& assumed = found.assumptions = claims;
  if (assumed.hessian.holds() && assumed.gradient.verdict == Verdict::unknown) {
    assumed.gradient = {
        {Verdict::given, "follows from A2"}, assumed.hessian.ell + assumed.hessian.terms.back().alpha, {{1}}};
  }
  if (assumed.gradient.holds() && assumed.dissipativity.holds()) {
    const Rational most = assumed.gradient.ell + assumed.gradient.terms.back().alpha + 1;
    require(assumed.dissipativity.beta <= most, "beta", to_text(assumed.dissipativity.beta),
            fmt::format("no potential has it, since the gradient's smoothness limits it to {}", to_text(most)));
  }
  if (assumed.log_sobolev.holds() && assumed.poincare.verdict == Verdict::unknown) {
    assumed.poincare = {{Verdict::given, "follows from A4"}, assumed.log_sobolev.constant};
  }
  if (assumed.dissipativity.holds() && assumed.dissipativity.beta >= 1 &&
      assumed.poincare.verdict == Verdict::unknown) {
    assumed.poincare = {{Verdict::given, "follows from A3"}};
  }
  if (assumed.stationary_origin.verdict == Verdict::unknown) assumed.stationary_origin = {Verdict::given, "assumed"};
  found.theorems = theorems_for(assumed);
  add_group(found, "convexity", theory::convexity_bounds(assumed));
  return found;
}

}  // namespace mixula
