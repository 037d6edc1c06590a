#include "io/settings.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "input/checks.hpp"
#include "io/spec_keys.hpp"

namespace mixula::io {
namespace {

template <class Number>
bool parses_as(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// What `text` stands for in TOML, under the key "value"; nothing if it is not one value.
toml::table as_toml(const std::string& text) {
  try {
    toml::table parsed = toml::parse("value = " + text);
    return parsed.size() == 1 ? parsed : toml::table{};
  } catch (const toml::parse_error&) {
    return {};
  }
}

void append_value(const std::string& text, toml::array& values, int depth = 0) {
  std::int64_t whole = 0;
  double number = 0;
  if (parses_as(text, whole)) return values.push_back(whole);
  if (parses_as(text, number)) return values.push_back(number);
  if (const toml::table parsed = as_toml(text); !parsed.empty()) return values.push_back(*parsed.get("value"));

  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  constexpr int deepest = 8;
  const bool is_list = depth < deepest && !text.starts_with('{') && (bracketed || text.contains(','));
  if (!is_list) return values.push_back(text);
  std::vector<std::string> items;
  boost::split(items, bracketed ? text.substr(1, text.size() - 2) : text, boost::is_any_of(","));
  if (items.back().empty()) items.pop_back();
  toml::array list;
  for (const std::string& item : items) append_value(boost::trim_copy(item), list, depth + 1);
  values.push_back(std::move(list));
}

/// The component under `key` as a table, whether the spec had a table, a bare name or nothing.
toml::table& component_table(toml::table& spec, const std::string& key) {
  if (!spec[key].is_table()) {
    toml::table component;
    if (const toml::node* name = spec.get(key)) component.insert("name", *name);
    spec.insert_or_assign(key, std::move(component));
  }
  return *spec[key].as_table();
}

}  // namespace

void apply(const Setting& setting, toml::table& spec) {
  const std::size_t dot = setting.key.find('.');
  const std::string key = setting.key.substr(0, dot);
  toml::array parsed;
  const bool is_text = setting.key == "potential.energy" || std::ranges::contains(path_keys, setting.key);
  if (is_text && !as_toml(setting.value)["value"].is_string()) {
    parsed.push_back(setting.value);
  } else {
    append_value(boost::trim_copy(setting.value), parsed);
  }
  const toml::node& value = parsed.front();

  const bool is_component = std::ranges::contains(component_keys, key);
  if (dot == std::string::npos && !(is_component && value.is_string())) {
    spec.insert_or_assign(key, value);
    return;
  }
  const std::string member = dot == std::string::npos ? "name" : setting.key.substr(dot + 1);
  toml::table& component = component_table(spec, key);
  if (member == "name" && component.contains("name") &&
      component["name"].value<std::string>() != value.value<std::string>()) {
    component.clear();
  }
  component.insert_or_assign(member, value);
}

}  // namespace mixula::io
