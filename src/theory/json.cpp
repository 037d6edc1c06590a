#include <mixula/theory.hpp>

#include <cmath>
#include <nlohmann/json.hpp>

#include "theory/wording.hpp"

namespace mixula {
namespace {

using Json = nlohmann::ordered_json;

/// JSON has no infinity.
Json number(std::optional<double> value) {
  if (!value) return nullptr;
  return std::isinf(*value) ? Json(*value > 0 ? "inf" : "-inf") : Json(*value);
}

Json json_of(const Order& order) { return {{"dim", to_text(order.dim)}, {"inv_epsilon", to_text(order.inv_epsilon)}}; }

void add_constants(Json& /*json*/, const Finding& /*finding*/) {}

void add_constants(Json& json, const Property& property) { json["constant"] = number(property.constant); }

void add_constants(Json& json, const Dissipativity& bound) {
  if (bound.beta != 0) json.update({{"beta", to_text(bound.beta)}, {"a", number(bound.a)}, {"b", number(bound.b)}});
}

void add_constants(Json& json, const Smoothness& bound) {
  if (!bound.terms.empty()) json["ell"] = to_text(bound.ell);
  for (const HolderTerm& term : bound.terms) {
    json["alpha"].push_back(to_text(term.alpha));
    json["L"].push_back(number(term.constant));
  }
}

Json json_of(const Theorem& theorem) {
  Json json{{"name", theorem.name},
            {"scheme", theorem.scheme},
            {"applies", theorem.obstacles.empty()},
            {"obstacles", theorem.obstacles},
            {"note", theorem.note}};
  if (!theorem.corrected || !theorem.printed) return json;
  json.update({{"delta", to_text(theorem.corrected->delta)},
               {"q", to_text(theorem.corrected->q)},
               {"inv_gamma", to_text(theorem.corrected->inv_gamma)},
               {"printed_inv_gamma", to_text(theorem.printed->inv_gamma)}});
  theory::for_each_rate(*theorem.corrected, *theorem.printed,
                        [&](const char* metric, const Rate& rate, std::optional<Order> stated) {
                          json[metric] = {{"steps", json_of(rate.steps)},
                                          {"inverse_step_size", json_of(rate.inverse_step_size)},
                                          {"printed_steps", stated ? json_of(*stated) : Json()}};
                        });
  return json;
}

}  // namespace

std::string to_json(const Theory& theory) {
  Json json{{"format_version", 1}};
  if (theory.spec) {
    json.update(
        {{"potential", theory.spec->potential.name}, {"dim", theory.spec->dim}, {"scheme", theory.spec->scheme.name}});
  }
  json["uncovered"] = theory.uncovered;
  theory::for_each_assumption(theory.assumptions, [&](const char* label, const char* name, const auto& found) {
    Json entry{
        {"name", name}, {"holds", found.holds()}, {"verdict", theory::name_of(found.verdict)}, {"note", found.note}};
    add_constants(entry, found);
    json["assumptions"][label] = std::move(entry);
  });
  for (const Theorem& theorem : theory.theorems) json["theorems"][theorem.id] = json_of(theorem);
  json["figures"] = Json::object();
  for (const FigureGroup& group : theory.groups) {
    for (const Figure& figure : group.figures) json["figures"][figure.name] = number(figure.value);
  }
  return json.dump(2) + "\n";
}

}  // namespace mixula
