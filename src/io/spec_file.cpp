// From TOML and command-line settings to a Spec. Types are checked here, and values where they are used.
#include "io/spec_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "input/checks.hpp"
#include "input/host_memory.hpp"
#include "io/file_list.hpp"
#include "io/settings.hpp"
#include "io/spec_keys.hpp"
#include "io/text_file.hpp"
#include "io/text_number.hpp"

namespace mixula {
namespace {

[[noreturn]] void refuse_value(std::string_view key, const toml::node& node, std::string_view reason) {
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  const std::string shown = node.is_floating_point() ? fmt::format("{}", node.ref<double>()) : text.str();
  const bool is_quoted = node.is_string() && io::is_finite_number(node.ref<std::string>());
  throw InputError(
      fmt::format("{} = {:.80}: {}", key, shown, is_quoted ? "the quotes make it text; remove them" : reason));
}

void read(std::string_view key, const toml::node& node, double& value) {
  if (!node.is_number()) refuse_value(key, node, "must be a number");
  value = node.is_integer() ? double(node.ref<std::int64_t>()) : node.ref<double>();
}

void read(std::string_view key, const toml::node& node, std::int64_t& value) {
  if (node.is_integer()) {
    value = node.ref<std::int64_t>();
    return;
  }
  // 1e6 is a whole number too, as far as a double is exact.
  const double number = node.is_floating_point() ? node.ref<double>() : std::nan("");
  if (number != std::round(number)) refuse_value(key, node, "must be a whole number");
  if (std::abs(number) > 0x1p53) refuse_value(key, node, "is too large");
  value = std::int64_t(number);
}

void read(std::string_view key, const toml::node& node, std::uint64_t& value) {
  std::int64_t whole = 0;
  read(key, node, whole);
  if (whole < 0) refuse_value(key, node, "must not be negative");
  value = whole;
}

void read(std::string_view key, const toml::node& node, bool& value) {
  if (!node.is_boolean()) refuse_value(key, node, "must be true or false");
  value = node.ref<bool>();
}

/// A list of files or of axes means what the one text with commas does.
std::string joined(std::string_view key, const toml::array& list) {
  if (!list.is_homogeneous(toml::node_type::string)) refuse_value(key, list, "must be texts");
  std::vector<std::string_view> items;
  for (const toml::node& item : list) items.emplace_back(item.ref<std::string>());
  return fmt::format("{}", fmt::join(items, ","));
}

void read(std::string_view key, const toml::node& node, std::string& value) {
  if (const toml::array* list = node.as_array(); list != nullptr && (key == "reference" || key == "reference_axes")) {
    value = joined(key, *list);
    return;
  }
  const bool is_column_number = node.is_integer() && key.starts_with("reference_");
  if (!node.is_string() && !is_column_number) refuse_value(key, node, "must be text");
  value = is_column_number ? std::to_string(node.ref<std::int64_t>()) : node.ref<std::string>();
}

void read(std::string_view key, const toml::node& node, std::filesystem::path& value) {
  std::string text;
  read(key, node, text);
  value = text;
}

template <class Number>
void read(std::string_view key, const toml::node& node, std::optional<Number>& value) {
  read(key, node, value.emplace());
}

template <class Enum>
void read_choice(std::string_view key, const toml::node& node, Enum& value, std::initializer_list<Enum> choices) {
  std::string name;
  read(key, node, name);
  std::vector<std::string_view> known;
  for (const Enum choice : choices) {
    value = choice;
    if (known.emplace_back(name_of(choice)) == name) return;
  }
  refuse_unknown(key, name, known);
}

void read(std::string_view key, const toml::node& node, Backend& value) {
  read_choice(key, node, value, {Backend::automatic, Backend::cpu, Backend::cuda});
}

void read(std::string_view key, const toml::node& node, Precision& value) {
  read_choice(key, node, value, {Precision::automatic, Precision::float32, Precision::float64});
}

template <class T>
void read(std::string_view key, const toml::node& node, std::vector<T>& values) {
  values.clear();
  if (!node.is_array()) return read(key, node, values.emplace_back());
  for (const toml::node& element : *node.as_array()) read(key, element, values.emplace_back());
}

void read(std::string_view key, const toml::node& node, decltype(Spec::measure_at)& value) {
  if (node.is_array()) return read(key, node, value.emplace<std::vector<std::int64_t>>());
  read(key, node, value.emplace<std::int64_t>());
}

void read(std::string_view key, const toml::node& node, Parameter& parameter) {
  const toml::array* list = node.as_array();
  const toml::node& first = list == nullptr || list->empty() ? node : list->front();
  parameter.is_list = list != nullptr;
  if (node.is_boolean()) {
    parameter = node.ref<bool>();
  } else if (first.is_string()) {
    read(key, node, parameter.texts);
  } else if (&first != &node && first.is_array()) {
    std::vector<std::vector<double>> rows;
    read(key, node, rows);
    const auto differs = [&](const auto& row) { return row.size() != rows.front().size(); };
    if (std::ranges::any_of(rows, differs)) refuse_value(key, node, "its rows differ in length");
    parameter = Parameter::matrix(rows);
  } else {
    read(key, node, parameter.values);
  }
}

void read(std::string_view key, const toml::node& node, Component& component) {
  if (node.is_string()) return read(key, node, component.name);
  if (!node.is_table()) refuse_value(key, node, "must be a name, or a table with a name and parameters");
  for (const auto& [name, value] : *node.as_table()) {
    const std::string path = fmt::format("{}.{}", key, name.str());
    if (name == "name") {
      read(path, value, component.name);
    } else if (value.is_array() && value.is_homogeneous(toml::node_type::string) &&
               (name == "axes" || std::ranges::contains(io::path_keys, path))) {
      component.parameters[std::string(name)] = joined(path, *value.as_array());
    } else {
      read(path, value, component.parameters[std::string(name)]);
    }
  }
  if (component.name.empty()) throw InputError(fmt::format("{}.name is not set", key));
}

/// toml++ limits the nesting of values, but follows a dotted key until the stack ends.
void refuse_deep_keys(std::string_view text, const std::filesystem::path& path) {
  constexpr int most_dots = 1000;
  int dots = 0;
  for (const char letter : text) {
    if (std::string_view("\n,=*+/").contains(letter)) dots = 0;
    if (letter == '.' && ++dots > most_dots) {
      throw InputError(fmt::format("cannot read the spec {}: a key has over {} parts", path.string(), most_dots));
    }
  }
}

toml::table parse_file(const std::filesystem::path& path) {
  const std::string text = io::read_text_file(path, "the spec");
  constexpr double bytes_a_value = 160;
  require_host_memory(bytes_a_value * double(std::ranges::count(text, ',')), "reading the spec " + path.string(),
                      "shorten its lists");
  refuse_deep_keys(text, path);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw InputError(fmt::format("cannot read the spec {}: line {}, column {}: {}", path.string(), at.line, at.column,
                                 error.description()));
  }
}

}  // namespace

namespace io {

toml::table parse_spec(const std::filesystem::path& file) {
  if (file.empty()) return {};
  toml::table table = parse_file(file);
  for (const std::string_view key : path_keys) {
    const auto take_from_folder = [&](toml::node& path) {
      if (!path.value_or(std::string()).empty())
        path.ref<std::string>() = taken_from(file.parent_path(), path.ref<std::string>());
    };
    toml::node* node = table.at_path(key).node();
    if (node != nullptr) take_from_folder(*node);
    if (node != nullptr && node->is_array()) std::ranges::for_each(*node->as_array(), take_from_folder);
  }
  return table;
}

void require_set(const toml::table& table, const std::vector<std::string_view>& absent) {
  if (absent.empty()) return;
  for (const auto& [heading, inner] : table) {
    if (!inner.is_table()) continue;
    for (const auto& [key, value] : *inner.as_table()) {
      const auto is_meant = [&](std::string_view keys) {
        return keys.starts_with(key.str()) || keys.ends_with(key.str());
      };
      if (is_top_level_key(key) && std::ranges::any_of(absent, is_meant)) refuse_key_under(heading, key);
    }
  }
  throw InputError(fmt::format("set {} in the spec or with flags", fmt::join(absent, ", ")));
}

void read_keys(const toml::table& table, Spec& spec) {
  std::vector<std::string_view> known(sweep_keys.size());
  std::ranges::transform(sweep_keys, known.begin(), [](const auto& key) { return key.first; });
  for_each_key(spec, [&](std::string_view key, std::string_view, const auto&) { known.push_back(key); });
  if (table.contains("epsilon")) throw InputError("epsilon belongs under [convergence]; set convergence.epsilon");
  for (const auto& [key, value] : table) {
    if (!std::ranges::contains(known, key.str())) refuse_unknown("key", key, known);
  }
  if (table.contains("init")) spec.init_is_given = true;
  if (const toml::node* step = table.get("step_size")) {
    spec.auto_step_size = step->is_string();
    if (step->is_string() && step->ref<std::string>() != "auto") {
      refuse_value("step_size", *step, "must be a number or auto; a formula in d is for mixula sweep");
    }
    spec.step_size = 0;
  }
  for_each_key(spec, [&](std::string_view key, std::string_view, auto& member) {
    const toml::node* node = table.get(key);
    if (node != nullptr && !(key == "step_size" && spec.auto_step_size)) read(key, *node, member);
  });
}

void read_value(std::string_view key, const toml::node& node, double& value) { read(key, node, value); }
void read_value(std::string_view key, const toml::node& node, std::int64_t& value) { read(key, node, value); }
void read_value(std::string_view key, const toml::node& node, std::string& value) { read(key, node, value); }
void read_value(std::string_view key, const toml::node& node, std::vector<double>& values) { read(key, node, values); }

}  // namespace io

Spec load_spec(const std::filesystem::path& file, const std::vector<Setting>& settings) {
  toml::table table = io::parse_spec(file);
  for (const Setting& setting : settings) io::apply(setting, table);
  for (const auto& [key, summary] : io::sweep_keys) {
    if (table.contains(key)) throw InputError(fmt::format("the spec sets {}, so run it with mixula sweep", key));
  }
  Spec spec;
  io::read_keys(table, spec);

  std::vector<std::string_view> absent;
  std::ranges::copy_if(io::required_keys, std::back_inserter(absent), [&](auto key) { return !table.contains(key); });
  io::require_set(table, absent);
  if (spec.init.name == "file" && !table.contains("chains")) spec.chains = 0;
  return spec;
}

}  // namespace mixula
