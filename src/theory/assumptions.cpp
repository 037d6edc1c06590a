#include "theory/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "theory/exponents.hpp"
#include "theory/known_constants.hpp"
#include "theory/search.hpp"
#include "theory/valley.hpp"

namespace mixula::theory {
namespace {

constexpr Verdict estimated = Verdict::estimated;

/// A bound with no constant fails if the one that serves near the mass is too small by this factor elsewhere.
constexpr double runaway = 30;

std::string where(const Strain& strain) { return fmt::format("x = {}, y = {}", text_of(strain.x), text_of(strain.y)); }

std::string_view name_of(Derivative derivative) { return derivative == Derivative::gradient ? "gradient" : "Hessian"; }

/// `local` is the derivative's Holder exponent, `size` the power of |x| that it grows like, and `slope` that of the
/// next derivative.
Smoothness smoothness_from(Rational local, Rational size, Rational slope) {
  Smoothness found{{estimated}, std::max(slope, Rational(0)), {{std::min(local, Rational(1))}}};
  const Rational far = slope >= 0 ? 1 : size;
  if (far > found.terms.front().alpha) found.terms.push_back({far});
  return found;
}

void estimate_smoothness(const Field& field, const Growth& growth, Assumptions& found) {
  const Roughness rough = roughest_point(field);
  const auto broken = [&](std::string_view what, Rational order) {
    return Smoothness{{Verdict::fails, fmt::format("the {} {} at x = {}", what, order == 0 ? "jumps" : "is unbounded",
                                                   text_of(rough.at))}};
  };
  if (rough.order <= 0) {
    found.gradient = found.hessian = broken("gradient", rough.order);
    return;
  }
  found.gradient = smoothness_from(rough.order, growth.gradient, growth.hessian);
  found.hessian = rough.order <= 1 ? broken("Hessian", rough.order - 1)
                                   : smoothness_from(rough.order - 1, growth.hessian, growth.third_derivative);
}

/// Along a valley the push may grow by a lower power than in most directions, or not at all.
Dissipativity along_valley(const Field& field, Rational beta, const Point& weakest) {
  constexpr double farther = 100;
  const double radius = 1e3 * field.scale;
  const auto descend = [&](const Point& from) { return descend_on_sphere(field, scaled(radius / norm(from), from)); };
  // A potential of differences is flat along the diagonal, and may be too rough for a descent to find it.
  const Valley near = std::ranges::min({descend(weakest), descend(Point(field.dim, 1))}, {}, &Valley::push);
  const Valley far = descend_on_sphere(field, scaled(farther, near.x));
  Point axis(field.dim);
  axis.front() = radius;
  const double rounding = 1e-14 * radius * norm(field.gradient(moved(near.x, 1, axis)));
  const double power = std::log(far.push / near.push) / std::log(farther);
  if (near.push <= rounding || far.push <= 0 || power < 0.05) {
    return {
        {Verdict::fails,
         fmt::format("<grad U, x> does not grow along {}{}", text_of(scaled(1 / radius, near.x)),
                     std::abs(near.push) <= rounding ? "; U is flat there, so the density cannot be normalised" : "")}};
  }
  return {{estimated}, power < beta.value() - 0.1 ? Rational(std::llround(10 * power), 10) : beta};
}

Dissipativity estimate_dissipativity(const Field& field, Rational beta) {
  const Strain weakest = weakest_push(field, beta.value());
  if (weakest.x.empty()) return {};
  // A push that keeps dipping to zero is found only nearly so, and shows against its size a little farther out.
  double nearby = 0;
  for (const double factor : {1.1, 1.3, 1.7}) {
    const Point x = scaled(factor, weakest.x);
    nearby = std::max(nearby, dot(field.gradient(x), x) / std::pow(norm(x), beta.value()));
  }
  if (beta > 0 && -weakest.value > 1e-4 * nearby) {
    return field.dim > 1 ? along_valley(field, beta, weakest.x) : Dissipativity{{estimated}, beta};
  }
  return {{Verdict::fails, fmt::format("<grad U, x> is {:.4g} as far out as x = {}",
                                       dot(field.gradient(weakest.x), weakest.x), text_of(weakest.x))}};
}

/// Only for a profile, since the regions in which another potential bends downwards can be too thin to find.
Property estimate_convexity(const Field& field) {
  const Strain concave = farthest_concavity(field);
  if (concave.x.empty()) return {{estimated}, 0};
  if (field.copies == 1 && concave.value < 1e3 * field.scale) return {{estimated}, concave.value};
  return {{Verdict::fails, fmt::format("U bends downwards between {}{}", where(concave),
                                       field.copies > 1 ? ", however large the other coordinates are" : "")}};
}

Finding estimate_origin(const Field& field, const std::optional<Growth>& growth, const Dissipativity& dissipativity) {
  const double size = norm(field.gradient(Point(field.dim)));
  if (size <= 1e-12 / field.scale) return {estimated};
  if (growth && dissipativity.holds() && growth->gradient < dissipativity.beta) {
    return {estimated, "once the origin is moved to a minimum, which changes constants but no exponent"};
  }
  return {Verdict::fails, fmt::format("|grad U(0)| = {:.4g}", size)};
}

/// A counterexample to a bound; empty if none is found.
std::string refute(const Field& field, Derivative derivative, const Smoothness& bound) {
  const bool has_constants =
      std::ranges::all_of(bound.terms, [](const HolderTerm& t) { return t.constant.has_value(); });
  const Strain near = worst_ratio(field, derivative, bound, near_mass);
  const Strain anywhere = worst_ratio(field, derivative, bound, everywhere);
  const Strain& worst = has_constants && (near.value > 1.001 || near.value > anywhere.value) ? near : anywhere;
  if (!(worst.value > (has_constants ? 1.001 : runaway * std::max(near.value, 1e-6)))) return "";
  if (has_constants) {
    return fmt::format("between {} the {} changes by {:.4g} times the bound", where(worst), name_of(derivative),
                       worst.value);
  }
  return fmt::format("no constant serves: the {} needs {:.3g} near the mass, and {:.3g} between {}",
                     name_of(derivative), near.value, worst.value, where(worst));
}

Assumptions estimate(const Field& field) {
  Assumptions found;
  const std::optional<Growth> growth = growth_of(field);
  if (growth) {
    estimate_smoothness(field, *growth, found);
    // Lines can miss the places where a derivative is largest.
    for (const Derivative derivative : {Derivative::gradient, Derivative::hessian}) {
      Smoothness& bound = derivative == Derivative::gradient ? found.gradient : found.hessian;
      const std::string doubt = bound.holds() ? refute(field, derivative, bound) : "";
      if (!doubt.empty()) bound = {{Verdict::unknown, "for the exponents read along lines, " + doubt}};
    }
    found.dissipativity = estimate_dissipativity(field, growth->push);
  } else {
    found.gradient = found.hessian = {{Verdict::fails, "the gradient outgrows every power of |x|, or overflows"}};
    if (const Dissipativity linear = estimate_dissipativity(field, 1); !linear.holds()) found.dissipativity = linear;
  }
  found.stationary_origin = estimate_origin(field, growth, found.dissipativity);
  infer_inequalities(found, estimated);
  return found;
}

/// What a Holder constant of one coordinate's gradient is multiplied by in the whole space.
double holder_factor(const Field& field, Derivative derivative, Rational alpha) {
  return derivative == Derivative::gradient ? std::pow(double(field.copies), (1 - alpha.value()) / 2) : 1;
}

void fit(const Field& field, Derivative derivative, Smoothness& bound) {
  const auto lacks_constant = [](const HolderTerm& term) { return !term.constant; };
  if (!bound.holds() || std::ranges::none_of(bound.terms, lacks_constant)) return;
  for (HolderTerm& term : bound.terms) term.constant.reset();
  const double constant = std::max({0.0, worst_ratio(field, derivative, bound, near_mass).value,
                                    worst_ratio(field, derivative, bound, everywhere).value});
  for (HolderTerm& term : bound.terms) term.constant = constant * holder_factor(field, derivative, term.alpha);
  if (bound.verdict != estimated) bound.note = "L is the largest ratio that a search found";
}

void fit(const Field& field, Dissipativity& bound) {
  if (!bound.holds() || (bound.a && bound.b)) return;
  const double beta = bound.beta.value();
  const double stretch = std::min(1.0, std::pow(double(field.copies), 1 - beta / 2));
  // With all of the limit, lower powers could leave b unbounded.
  const double a = bound.a ? *bound.a / stretch : -weakest_push(field, beta).value / 2;
  const double b = std::max(
      {0.0, worst_shortfall(field, a, beta, near_mass).value, worst_shortfall(field, a, beta, everywhere).value});
  bound.a = a * stretch;
  bound.b = std::max(bound.b.value_or(0), b * double(field.copies));
  if (bound.verdict != estimated) bound.note = "b is the largest shortfall that a search found";
}

/// For a separable potential, points with equal coordinates test a claim more sharply than points on an axis can. The
/// field of the diagonal is again one on a line.
std::vector<Field> views_of(const Field& field) {
  if (field.copies == 1) return {field};
  const double root = std::sqrt(field.copies);
  Field diagonal = field;
  diagonal.gradient = [&field, root](const Point& x) { return scaled(root, field.gradient(scaled(1 / root, x))); };
  diagonal.scale *= root;
  return {field, diagonal};
}

std::string refute(const Field& field, const Dissipativity& claim) {
  const double beta = claim.beta.value();
  const auto push_at = [&](const Point& x) { return dot(field.gradient(x), x); };
  if (claim.a && claim.b) {
    for (const Reach& reach : {near_mass, everywhere}) {
      const Strain worst = worst_shortfall(field, *claim.a, beta, reach);
      if (!(worst.value > *claim.b * (1 + 1e-6) + 1e-12)) continue;
      return fmt::format("at x = {}, <grad U, x> = {:.6g} is under a |x|^beta - b = {:.6g}", text_of(worst.x),
                         push_at(worst.x), *claim.a * std::pow(norm(worst.x), beta) - *claim.b);
    }
    return "";
  }
  const Strain weakest = weakest_push(field, beta);
  if (weakest.x.empty()) return "";
  const Point farther = scaled(1e6, weakest.x);
  const double ratio = push_at(farther) / std::pow(norm(farther), beta);
  if (weakest.value < 0 && !(ratio < std::max(-weakest.value / 2, 0.999 * claim.a.value_or(0)))) return "";
  return fmt::format("<grad U, x> / |x|^beta is {:.3g} at x = {}, and {:.3g} at 10^6 times that", -weakest.value,
                     text_of(weakest.x), ratio);
}

/// An exponent that is wrong by a little needs points too far out, or too close together, for double to hold.
std::string contradiction(const Smoothness& claim, const Smoothness& found, std::optional<Rational> growth) {
  if (!claim.holds()) return "";
  if (found.verdict == Verdict::fails) return found.note;
  const Rational slack = found.verdict == estimated ? Rational(1, 100) : 0;
  if (found.holds() && claim.terms.front().alpha > found.terms.front().alpha + slack) {
    return fmt::format("at its roughest point the exponent is only {}", to_text(found.terms.front().alpha));
  }
  if (growth && claim.ell + claim.terms.back().alpha + slack < *growth) {
    return fmt::format("it grows like |x|^({}), which is more than ell + alpha allows", to_text(*growth));
  }
  return "";
}

void check_claims(const Field& field, const Assumptions& claims, Assumptions& found) {
  const Assumptions before = found;
  const auto settle = [&](const auto& claim, auto& finding, const auto& counterexample,
                          const std::string& otherwise = "") {
    if (!claim.holds()) return;
    const std::vector<Field> views = views_of(field);
    std::string reason = counterexample(views.front());
    if (reason.empty() && views.size() > 1) {
      reason = counterexample(views.back());
      if (!reason.empty()) reason += ", with distances along the diagonal";
    }
    if (reason.empty()) reason = otherwise;
    finding = claim;
    if (reason.empty()) return;
    finding.verdict = Verdict::fails;
    finding.note = "as claimed: " + reason;
  };
  const auto growth = [&](Rational order) {
    return before.dissipativity.holds() ? std::optional(before.dissipativity.beta - order) : std::nullopt;
  };
  settle(
      claims.gradient, found.gradient, [&](const Field& f) { return refute(f, Derivative::gradient, claims.gradient); },
      contradiction(claims.gradient, before.gradient, growth(1)));
  settle(
      claims.hessian, found.hessian, [&](const Field& f) { return refute(f, Derivative::hessian, claims.hessian); },
      contradiction(claims.hessian, before.hessian, growth(2)));
  const bool overstates_beta =
      growth(0) &&
      claims.dissipativity.beta > *growth(0) + (before.dissipativity.verdict == estimated ? Rational(1, 100) : 0);
  settle(
      claims.dissipativity, found.dissipativity, [&](const Field& f) { return refute(f, claims.dissipativity); },
      overstates_beta ? fmt::format("<grad U, x> grows only like |x|^({})", to_text(before.dissipativity.beta)) : "");
  const Property& convexity = before.convex_outside;
  settle(claims.convex_outside, found.convex_outside, [&](const Field& f) -> std::string {
    if (convexity.verdict == Verdict::fails) return convexity.note;
    const Strain concave = farthest_concavity(f);
    const double radius = claims.convex_outside.constant.value_or(1e3 * f.scale);
    return concave.value > radius ? "U bends downwards between " + where(concave) : "";
  });
}

Assumptions exponents_of(const model::Problem& problem, const std::optional<Field>& field) {
  std::optional<Assumptions> found = known_assumptions(problem);
  if (!found) found = field ? estimate(*field) : Assumptions{};
  Property& convexity = found->convex_outside;
  if (field && problem.target.has_profile() && !convexity.constant) convexity = estimate_convexity(*field);
  return *found;
}

}  // namespace

Assumptions exponents_of(const model::Problem& problem) { return exponents_of(problem, Field::of(problem)); }

Assumptions assumptions_of(const model::Problem& problem, const Assumptions& claims) {
  std::optional<Field> field = Field::of(problem);
  if (field && problem.spec.potential.name == "gaussian" && !problem.target.has_profile()) {
    // Its constants are about its mean.
    Point mean = problem.spec.potential.parameters.at("mean").values;
    mean.resize(field->dim, double{mean.front()});
    field->gradient = [gradient = field->gradient, mean](const Point& x) { return gradient(moved(x, 1, mean)); };
  }
  Assumptions found = exponents_of(problem, field);
  if (!field) {
    const auto take = [](const auto& claim, auto& finding) {
      if (!claim.holds()) return;
      finding = claim;
      finding.note = "not checked, since a search would have too many coordinates";
    };
    take(claims.gradient, found.gradient);
    take(claims.hessian, found.hessian);
    take(claims.dissipativity, found.dissipativity);
    take(claims.convex_outside, found.convex_outside);
    take(claims.stationary_origin, found.stationary_origin);
    return found;
  }
  check_claims(*field, claims, found);
  fit(*field, Derivative::gradient, found.gradient);
  fit(*field, Derivative::hessian, found.hessian);
  fit(*field, found.dissipativity);
  return found;
}

}  // namespace mixula::theory
