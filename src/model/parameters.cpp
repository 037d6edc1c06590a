#include "model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"

namespace mixula::model {

Parameters::Parameters(std::string_view owner, Component& component, const CatalogEntry& entry)
    : owner_(owner), component_(&component) {
  for (const auto& [name, parameter] : component.parameters) {
    if (std::ranges::find(entry.parameters, name) == entry.parameters.end()) {
      refuse_unknown(fmt::format("key of {} {}:", owner, entry.name), name, entry.parameters);
    }
    require(!parameter.values.empty(), name, "must not be empty");
    require(std::ranges::all_of(parameter.values, [](double x) { return std::isfinite(x); }), name, "must be finite");
  }
}

double Parameters::number(const std::string& name, double fallback) {
  const std::vector<double>& values = list(name, fallback);
  require(values.size() == 1, name, "must be one number");
  return values.front();
}

double Parameters::positive(const std::string& name, double fallback) {
  const double value = number(name, fallback);
  require(value > 0, name, "must be positive");
  return value;
}

const std::vector<double>& Parameters::list(const std::string& name, const Parameter& fallback) {
  return component_->parameters.try_emplace(name, fallback).first->second.values;
}

void Parameters::require(bool holds, const std::string& name, std::string_view reason) const {
  if (!holds) mixula::require(false, owner_ + "." + name, to_text(component_->parameters.at(name)), reason);
}

}  // namespace mixula::model

std::string mixula::to_text(const Parameter& parameter) {
  constexpr std::size_t most_shown = 16;
  const std::vector<double>& values = parameter.values;
  if (values.size() > most_shown) return fmt::format("[{}, {}, ... {} numbers]", values[0], values[1], values.size());
  const std::string joined = fmt::format("{}", fmt::join(values, ", "));
  return parameter.is_list ? "[" + joined + "]" : joined;
}
