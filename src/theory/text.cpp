#include <fmt/format.h>

#include <mixula/theory.hpp>

#include "theory/wording.hpp"

namespace mixula {
namespace {

std::string power(std::string_view base, Rational exponent) {
  if (exponent == 0) return "";
  if (exponent == 1) return fmt::format("{} ", base);
  return exponent.denominator == 1 ? fmt::format("{}^{} ", base, to_text(exponent))
                                   : fmt::format("{}^({}) ", base, to_text(exponent));
}

/// `sign` is -1 for the order's reciprocal.
std::string text_of(const Order& order, Rational inv_gamma, Rational sign = 1) {
  std::string text =
      power("d", sign * order.dim) + power("eps", 0 - sign * order.inv_epsilon) + power("gamma", 0 - sign * inv_gamma);
  text.pop_back();
  return text;
}

using Items = std::vector<std::string>;

void add(Items& items, std::string_view name, std::optional<double> value) {
  if (value) items.push_back(fmt::format("{} = {:.6g}", name, *value));
}

Items constants_of(std::string_view /*label*/, const Finding& /*finding*/) { return {}; }

Items constants_of(std::string_view label, const Property& property) {
  Items items;
  add(items, label == "A6" ? "R" : "gamma", property.constant);
  return items;
}

Items constants_of(std::string_view /*label*/, const Dissipativity& bound) {
  if (bound.beta == 0) return {};
  Items items{"beta = " + to_text(bound.beta)};
  add(items, "a", bound.a);
  add(items, "b", bound.b);
  return items;
}

Items constants_of(std::string_view label, const Smoothness& bound) {
  if (bound.terms.empty()) return {};
  const char of = label == "A1" ? 'G' : 'H';
  Items exponents;
  Items sizes;
  for (const HolderTerm& term : bound.terms) {
    exponents.push_back(to_text(term.alpha));
    if (term.constant) sizes.push_back(fmt::format("{:.6g}", *term.constant));
  }
  Items items{fmt::format("alpha_{} = {}", of, fmt::join(exponents, ",")),
              fmt::format("ell_{} = {}", of, to_text(bound.ell))};
  if (!sizes.empty()) items.push_back(fmt::format("L_{} = {}", of, fmt::join(sizes, ",")));
  return items;
}

std::string text_of(const Component& component) {
  Items items{component.name};
  for (const auto& [name, value] : component.parameters) items.push_back(fmt::format("{} = {}", name, to_text(value)));
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string text_of(const Theorem& theorem) {
  if (!theorem.corrected || !theorem.printed) {
    return fmt::format("  {} does not apply: {}\n", theorem.name, fmt::join(theorem.obstacles, "; "));
  }
  const Complexity& corrected = *theorem.corrected;
  const PrintedComplexity& printed = *theorem.printed;
  std::string text = fmt::format("  {} applies to {}{}\n", theorem.name, theorem.scheme,
                                 theorem.note.empty() ? "" : "; " + theorem.note);
  theory::for_each_rate(
      corrected, printed, [&](std::string_view metric, const Rate& rate, std::optional<Order> stated) {
        // W2^2 is within 2 KL / gamma, so the KL asked for shrinks with gamma too.
        const Rational inv_gamma = corrected.inv_gamma + (metric == "w2" ? corrected.kl.steps.inv_epsilon : 0);
        const Rational shown = theorem.bounds_gamma ? 0 : 1;
        const std::string steps = text_of(rate.steps, shown * inv_gamma);
        const std::string as_printed = stated ? text_of(*stated, shown * printed.inv_gamma) : "not stated";
        text += fmt::format("    {:<8}{:<34} {:<34} {}\n", metric,
                            text_of(rate.inverse_step_size, shown * (inv_gamma - 1), -1), steps,
                            as_printed == steps ? "the same" : as_printed);
      });
  return text;
}

}  // namespace

std::string to_text(const Theory& theory) {
  std::string text;
  if (theory.spec) {
    const Spec& spec = *theory.spec;
    text += fmt::format("potential  {}\ndim        {}\nscheme     {}{}\ninit       {}\n\n", text_of(spec.potential),
                        spec.dim, text_of(spec.scheme),
                        spec.step_size > 0 ? fmt::format(", step_size = {}", spec.step_size) : "", text_of(spec.init));
  }
  text += "Assumptions\n";
  theory::for_each_assumption(
      theory.assumptions, [&](std::string_view label, std::string_view name, const auto& found) {
        Items items = constants_of(label, found);
        if (!found.note.empty()) items.push_back(found.note);
        text += fmt::format("  {} {:<19}{:<{}}{}\n", label, name, theory::name_of(found.verdict),
                            items.empty() ? 0 : 11, fmt::join(items, "; "));
      });

  text += "\nTheorems, for an error of eps. These are orders with unknown constants, and never step counts.\n";
  if (!theory.uncovered.empty()) text += fmt::format("None is about this run: {}.\n", theory.uncovered);
  text += fmt::format("    {:<8}{:<34} {:<34} {}\n", "metric", "step size", "steps", "steps, as the paper prints them");
  for (const bool applies : {true, false}) {
    for (const Theorem& theorem : theory.theorems) {
      if (theorem.obstacles.empty() == applies) text += text_of(theorem);
    }
  }
  for (const FigureGroup& group : theory.groups) {
    text += fmt::format("\n{}{}\n", char(std::toupper(group.name.front())), group.name.substr(1));
    for (const Figure& figure : group.figures) {
      text += fmt::format("  {:<33}{:<13.6g}{}\n", figure.name, figure.value, figure.meaning);
    }
  }
  return text;
}

}  // namespace mixula
