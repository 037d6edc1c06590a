#include "io/spec_json.hpp"

#include <nlohmann/json.hpp>

#include "input/checks.hpp"
#include "io/spec_keys.hpp"

namespace mixula::io {
namespace {

namespace fs = std::filesystem;

template <class T>
Json json_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else {
    return value;
  }
}

template <class T>
Json json_of(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const fs::path& path) { return path.empty() ? Json() : Json(path.string()); }

Json json_of(const decltype(Spec::measure_at)& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json json_of(const Parameter& parameter) {
  if (parameter.is_flag) return parameter.values.front() != 0;
  Json list = parameter.texts.empty() ? Json(parameter.values) : Json(parameter.texts);
  if (parameter.columns == 0) return parameter.is_list ? list : list.front();
  Json rows;
  for (auto row = list.begin(); row != list.end(); row += parameter.columns) {
    rows.push_back(Json(row, row + parameter.columns));
  }
  return rows;
}

Json json_of(const Component& component) {
  Json json{{"name", component.name}};
  for (const auto& [name, parameter] : component.parameters) json[name] = json_of(parameter);
  return json;
}

template <class T>
void read(const Json& json, T& value) {
  value = json.get<T>();
}

template <class T>
void read(const Json& json, std::optional<T>& value) {
  read(json, value.emplace());
}

template <class Enum>
void read_choice(const Json& json, Enum& value, std::initializer_list<Enum> choices) {
  for (const Enum choice : choices) {
    value = choice;
    if (json.get<std::string>() == name_of(choice)) return;
  }
  throw InputError("it is none of the known names");
}

void read(const Json& json, Backend& value) {
  read_choice(json, value, {Backend::automatic, Backend::cpu, Backend::cuda});
}

void read(const Json& json, Precision& value) {
  read_choice(json, value, {Precision::automatic, Precision::float32, Precision::float64});
}

void read(const Json& json, fs::path& path) { path = json.get<std::string>(); }

void read(const Json& json, decltype(Spec::measure_at)& value) {
  if (json.is_array()) return read(json, value.emplace<std::vector<std::int64_t>>());
  read(json, value.emplace<std::int64_t>());
}

Parameter parameter_from(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_array()) return json.get<double>();
  if (json.empty() || json.front().is_number()) return json.get<std::vector<double>>();
  if (json.front().is_string()) return json.get<std::vector<std::string>>();
  return Parameter::matrix(json.get<std::vector<std::vector<double>>>());
}

void read(const Json& json, Component& component) {
  read(json.at("name"), component.name);
  for (const auto& item : json.items()) {
    if (item.key() != "name") component.parameters[item.key()] = parameter_from(item.value());
  }
}

/// JSON's strings, numbers and lists are TOML's too.
std::string toml_line(const std::string& key, const Json& value) {
  constexpr std::size_t longest = 4000;
  if (value.is_null()) return {};
  const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.size() > longest ? fmt::format("# {} is long; see run.json\n", key) : fmt::format("{} = {}\n", key, text);
}

}  // namespace

Json spec_to_json(const Spec& spec) {
  Json json;
  for_each_key(spec, [&](const char* key, const char*, const auto& member) { json[key] = json_of(member); });
  if (spec.auto_step_size && spec.step_size == 0) json["step_size"] = "auto";
  return json;
}

Spec spec_from_json(const Json& json) {
  if (!json.is_object()) throw InputError("spec: must be a table of keys");
  Spec spec;
  spec.auto_step_size = json.contains("step_size") && json["step_size"] == "auto";
  for_each_key(spec, [&](const std::string& key, const char*, auto& member) {
    if (!json.contains(key) || json[key].is_null() || (key == "step_size" && spec.auto_step_size)) return;
    try {
      read(json[key], member);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("spec.{} = {:.80}: {}", key, json[key].dump(), error.what()));
    }
  });
  return spec;
}

Spec stored_spec(const Json& stored) {
  Spec spec = spec_from_json(stored.at("spec"));
  // Under a learnt preconditioner, 0.1.0 began from the warmed chains whatever the start.
  if (stored.value("version", "") == "0.1.0" && spec.preconditioner.parameters.contains("warm_up")) {
    if (spec.init.name != "gaussian") spec.init.parameters.clear();
    spec.init.name = "warm";
  }
  return spec;
}

std::string spec_to_toml(const Spec& spec) {
  const Json json = spec_to_json(spec);
  std::string text;
  for (const auto& item : json.items()) {
    if (!item.value().is_object()) {
      text += toml_line(item.key(), item.value());
      continue;
    }
    for (const auto& member : item.value().items()) text += toml_line(item.key() + '.' + member.key(), member.value());
  }
  return text;
}

}  // namespace mixula::io
