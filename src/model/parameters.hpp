#pragma once

#include <mixula/catalog.hpp>
#include <mixula/spec.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace mixula::model {

/// Reads a component's parameters, and writes each default that it uses back into the component.
class Parameters {
 public:
  /// Refuses a parameter that `entry` does not list. `owner` is the component's key in a spec.
  Parameters(std::string_view owner, Component& component, const CatalogEntry& entry);

  [[nodiscard]] bool has(const std::string& name) const { return component_->parameters.contains(name); }
  [[nodiscard]] double number(const std::string& name, double fallback);
  [[nodiscard]] double positive(const std::string& name, double fallback);
  /// A single number counts as a list of one.
  [[nodiscard]] const std::vector<double>& list(const std::string& name, const Parameter& fallback);

  void require(bool holds, const std::string& name, std::string_view reason) const;

 private:
  std::string owner_;
  Component* component_;
};

}  // namespace mixula::model
