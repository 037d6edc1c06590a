#include "model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "input/checks.hpp"
#include "io/spec_keys.hpp"
#include "io/text_number.hpp"

namespace mixula::model {
namespace {

bool lists(const CatalogEntry& entry, std::string_view name) { return std::ranges::contains(entry.parameters, name); }

}  // namespace

Parameters::Parameters(std::string_view owner, Component& component, const CatalogEntry& entry)
    : owner_(owner), entry_(&entry), component_(&component) {
  for (const auto& [name, parameter] : component.parameters) {
    if (!lists(entry, name) && lists(entry, any_name)) {
      std::vector<std::string_view> own = entry.parameters;
      std::erase(own, any_name);
      if (!parameter.texts.empty() && io::is_finite_number(parameter.texts.front())) static_cast<void>(numbers(name));
      require(
          parameter.texts.empty(), name,
          fmt::format("besides {}, {} takes only numbers and lists of them{}", fmt::join(own, " and "), entry.name,
                      name == "data" ? "; list the data under keys of your own, or use the potential regression" : ""));
    } else if (!lists(entry, name)) {
      if (io::is_top_level_key(name)) io::refuse_key_under(owner, name);
      refuse_unknown(fmt::format("key of {} {}:", owner, entry.name), name, entry.parameters);
    }
    require(!parameter.values.empty() || !parameter.texts.empty(), name, "must not be empty");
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

Index Parameters::whole(const std::string& name, Index fallback, Index low, Index high) {
  const double value = number(name, double(fallback));
  require(value == std::round(value) && value >= double(low) && value <= double(high), name,
          fmt::format("must be a whole number from {} to {}", low, high));
  return Index(value);
}

bool Parameters::flag(const std::string& name, bool fallback) {
  const Parameter& parameter = component_->parameters.try_emplace(name, fallback).first->second;
  require(parameter.is_flag, name, "must be true or false");
  return parameter.values.front() != 0;
}

const std::vector<double>& Parameters::list(const std::string& name, const Parameter& fallback) {
  component_->parameters.try_emplace(name, fallback);
  require(numbers(name).columns == 0, name, "must not be a list of lists");
  return numbers(name).values;
}

std::vector<double> Parameters::each(const std::string& name, double fallback, Index count, std::string_view counted) {
  std::vector<double> values = list(name, fallback);
  require_one_or_each(name, count, counted);
  values.resize(count, values.front());
  return values;
}

void Parameters::require_one_or_each(const std::string& name, Index count, std::string_view counted) const {
  require(!given(name).is_list || std::ssize(given(name).values) == count, name,
          fmt::format("must be one number without brackets, or one for each of the {} {}", count, counted));
}

const Parameter& Parameters::numbers(const std::string& name) const {
  const std::vector<std::string>& texts = given(name).texts;
  require(texts.empty() || !io::is_finite_number(texts.front()), name,
          "must be a number, and the quotes make it text; remove them");
  require(texts.empty() && !given(name).is_flag, name, "must be a number");
  return given(name);
}

const std::string& Parameters::text(const std::string& name) const {
  require(given(name).texts.size() == 1, name, "must be one text, in quotes");
  return given(name).texts.front();
}

const std::string& Parameters::choice(const std::string& name, const std::vector<std::string_view>& choices) {
  component_->parameters.try_emplace(name, std::string(choices.front()));
  if (!std::ranges::contains(choices, text(name))) refuse_unknown(owner_ + "." + name, text(name), choices);
  return text(name);
}

std::vector<std::string> Parameters::columns(const std::string& name) const {
  if (!has(name)) return {};
  std::vector<std::string> names = given(name).texts;
  for (const double number : given(name).values) names.push_back(fmt::format("{}", number));
  return names;
}

io::FileOptions Parameters::file_options() const {
  io::FileOptions options{
      .axes = has("axes") ? text("axes") : "", .member = has("member") ? text("member") : "", .prefix = owner_ + "."};
  if (!has("header")) return options;
  require(given("header").is_flag, "header", "must be true or false");
  options.header = given("header").values.front() != 0;
  return options;
}

std::map<std::string, std::vector<double>> Parameters::unlisted() const {
  std::map<std::string, std::vector<double>> found;
  for (const auto& [name, parameter] : component_->parameters) {
    if (lists(*entry_, name)) continue;
    require(numbers(name).columns == 0, name, "must be a number or a list of numbers");
    found[name] = parameter.values;
  }
  return found;
}

void Parameters::imply_dim(const std::string& name, Index implied, Index& dim) const {
  require(dim == 0 || dim == implied, name, fmt::format("gives {} coordinates, but dim = {}", implied, dim));
  dim = implied;
}

void Parameters::require(bool holds, const std::string& name, std::string_view reason) const {
  if (!holds) mixula::require(false, owner_ + "." + name, to_text(given(name)), reason);
}

const Parameter& Parameters::given(const std::string& name) const {
  if (!has(name)) throw InputError(fmt::format("set {}.{}, which {} needs", owner_, name, entry_->name));
  return component_->parameters.at(name);
}

}  // namespace mixula::model

namespace mixula {

Parameter Parameter::matrix(const std::vector<std::vector<double>>& rows) {
  Parameter parameter(std::vector<double>{});
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows.front().size()) throw InputError("the rows of a matrix differ in length");
    parameter.values.append_range(row);
    parameter.columns = std::int64_t(row.size());
  }
  return parameter;
}

std::string to_text(const Parameter& parameter) {
  constexpr std::size_t most_shown = 16;
  const std::vector<double>& values = parameter.values;
  if (parameter.is_flag) return values.front() != 0 ? "true" : "false";
  if (parameter.columns > 0)
    return fmt::format("{} x {} numbers", std::ssize(values) / parameter.columns, parameter.columns);
  if (values.size() > most_shown) return fmt::format("[{}, {}, ... {} numbers]", values[0], values[1], values.size());
  std::string joined = fmt::format("{}{}", fmt::join(values, ", "), fmt::join(parameter.texts, ", "));
  std::ranges::replace_if(joined, [](unsigned char letter) { return letter < ' '; }, ' ');
  constexpr std::size_t longest_text = 200;
  if (!parameter.texts.empty() && joined.size() > longest_text)
    joined = fmt::format("{:.{}} ...", joined, longest_text);
  return parameter.is_list ? "[" + joined + "]" : joined;
}

}  // namespace mixula
