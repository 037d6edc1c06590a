#pragma once

#include <mixula/catalog.hpp>
#include <mixula/maths/base.hpp>
#include <mixula/spec.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_options.hpp"

namespace mixula::model {

/// Among an entry's parameters, stands for names of the user's own.
inline constexpr std::string_view any_name = "...";

/// Reads a component's parameters, and writes each default that it uses back into the component.
class Parameters {
 public:
  /// Refuses a parameter that `entry` does not list, unless it lists any_name. `owner` is the component's key in a
  /// spec.
  Parameters(std::string_view owner, Component& component, const CatalogEntry& entry);

  [[nodiscard]] bool has(const std::string& name) const { return component_->parameters.contains(name); }
  [[nodiscard]] double number(const std::string& name, double fallback);
  [[nodiscard]] double positive(const std::string& name, double fallback);
  [[nodiscard]] Index whole(const std::string& name, Index fallback, Index low, Index high);
  [[nodiscard]] bool flag(const std::string& name, bool fallback);
  /// A single number counts as a list of one.
  [[nodiscard]] const std::vector<double>& list(const std::string& name, const Parameter& fallback);
  /// `count` values, from a list of that many or from one number. `counted` says what they are for.
  [[nodiscard]] std::vector<double> each(const std::string& name, double fallback, Index count,
                                         std::string_view counted);
  /// Refuses a list of one where `count` are needed: it is more likely cut short than meant for all.
  void require_one_or_each(const std::string& name, Index count, std::string_view counted) const;
  /// A number, a list or a matrix, which must be set.
  [[nodiscard]] const Parameter& numbers(const std::string& name) const;
  /// It must be set.
  [[nodiscard]] const std::string& text(const std::string& name) const;
  /// One of `choices`, the first by default.
  [[nodiscard]] const std::string& choice(const std::string& name, const std::vector<std::string_view>& choices);
  /// Names or numbers of a file's columns; empty if not set.
  [[nodiscard]] std::vector<std::string> columns(const std::string& name) const;
  /// How the file is to be read: `header`, `axes` and `member`.
  [[nodiscard]] io::FileOptions file_options() const;
  /// The parameters that the entry does not list.
  [[nodiscard]] std::map<std::string, std::vector<double>> unlisted() const;

  /// Sets a `dim` of zero to what the parameter implies, and refuses any other that differs.
  void imply_dim(const std::string& name, Index implied, Index& dim) const;
  /// Refuses a parameter that would have no effect.
  void forbid(const std::string& name, std::string_view reason) const { require(!has(name), name, reason); }
  void require(bool holds, const std::string& name, std::string_view reason) const;

 private:
  [[nodiscard]] const Parameter& given(const std::string& name) const;

  std::string owner_;
  const CatalogEntry* entry_;
  Component* component_;
};

}  // namespace mixula::model
