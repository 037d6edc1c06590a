// From TOML and command-line settings to a Sweep.
#include "io/sweep_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "input/checks.hpp"
#include "io/file_list.hpp"
#include "io/settings.hpp"
#include "io/spec_file.hpp"
#include "io/spec_keys.hpp"

namespace mixula {
namespace {

std::string toml_of(const toml::node& node) {
  std::vector<std::string> parts;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table)
      parts.push_back(toml_of(toml::value(std::string(key))) + " = " + toml_of(value));
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& value : *list) parts.push_back(toml_of(value));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (node.is_floating_point()) return fmt::format("{}", node.ref<double>());
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string label_of(const toml::node& node) {
  std::vector<std::string> parts;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      if (key == "name") {
        parts.insert(parts.begin(), label_of(value));
      } else {
        parts.push_back(fmt::format("{}={}", key.str(), label_of(value)));
      }
    }
    return fmt::format("{}", fmt::join(parts, " "));
  }
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& value : *list) parts.push_back(label_of(value));
    return fmt::format("{}", fmt::join(parts, list->is_homogeneous(toml::node_type::array) ? ";" : "|"));
  }
  return node.is_string() ? node.ref<std::string>() : toml_of(node);
}

void take_paths_from(const std::filesystem::path& folder, const std::string& key, toml::node& node) {
  if (node.is_string() && std::ranges::contains(io::path_keys, key) && !node.ref<std::string>().empty()) {
    node.ref<std::string>() = io::taken_from(folder, node.ref<std::string>());
  }
  if (toml::table* table = node.as_table()) {
    for (auto&& [member, value] : *table) take_paths_from(folder, fmt::format("{}.{}", key, member.str()), value);
  }
}

Axis axis_of(const std::string& key, toml::node& node, const std::filesystem::path& folder) {
  require(key != "sweep" && key != "convergence" && !key.starts_with("convergence."), "sweep." + key, label_of(node),
          "cannot be swept; list the accuracies in convergence.epsilon");
  Axis axis{key, {}};
  const auto add = [&](toml::node& value) {
    take_paths_from(folder, key, value);
    axis.values.push_back(toml_of(value));
  };
  if (toml::array* list = node.as_array()) {
    std::ranges::for_each(*list, add);
  } else {
    add(node);
  }
  return axis;
}

/// Unquoted, a dotted key is a table in a table. The axes keep the order of the file.
void read_axes(toml::table& table, const std::string& prefix, const std::filesystem::path& folder,
               std::vector<std::pair<toml::source_position, Axis>>& axes) {
  for (auto&& [name, node] : table) {
    const std::string key = prefix + std::string(name);
    if (toml::table* inner = node.as_table()) {
      read_axes(*inner, key + ".", folder, axes);
    } else {
      axes.emplace_back(node.source().begin, axis_of(key, node, folder));
    }
  }
}

std::vector<Axis> take_axes(toml::table& table, const std::filesystem::path& folder) {
  toml::node* node = table.get("sweep");
  if (node == nullptr) return {};
  require(node->is_table(), "sweep", label_of(*node), "must be a table of keys, each with a list of values");
  std::vector<std::pair<toml::source_position, Axis>> placed;
  read_axes(*node->as_table(), "", folder, placed);
  table.erase("sweep");
  std::ranges::stable_sort(placed, [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Axis> axes;
  axes.reserve(placed.size());
  for (auto& [position, axis] : placed) axes.push_back(std::move(axis));
  return axes;
}

void read_convergence(const toml::node& node, Convergence& convergence) {
  require(node.is_table(), "convergence", label_of(node), "must be a table with metric and epsilon");
  for (const auto& [key, value] : *node.as_table()) {
    if (key == "metric") {
      io::read_value("convergence.metric", value, convergence.metric);
    } else if (key == "epsilon") {
      io::read_value("convergence.epsilon", value, convergence.epsilon);
    } else {
      if (io::is_top_level_key(key)) io::refuse_key_under("convergence", key);
      refuse_unknown("key of convergence", key, {"metric", "epsilon"});
    }
  }
}

void read_sweep_keys(toml::table table, Sweep& sweep) {
  if (const toml::node* step = table.get("step_size")) {
    const bool is_rule = step->is_string() && step->ref<std::string>() != "auto";
    sweep.step_rule = is_rule ? step->ref<std::string>() : "";
    if (is_rule) table.insert_or_assign("step_size", 0.0);
  }
  io::read_keys(table, sweep.base);
  if (const toml::node* node = table.get("replicates")) io::read_value("replicates", *node, sweep.replicates);
  if (const toml::node* node = table.get("max_steps")) io::read_value("max_steps", *node, sweep.max_steps.emplace());
  if (const toml::node* node = table.get("bias_share")) io::read_value("bias_share", *node, sweep.bias_share.emplace());
  if (const toml::node* node = table.get("convergence")) read_convergence(*node, sweep.convergence.emplace());
}

/// A component's name and the component are one thing to set.
std::string_view subject_of(std::string_view key) {
  return key.ends_with(".name") ? key.substr(0, key.size() - 5) : key;
}

/// A setting overrides the file, also where the file sweeps its key or has another rule for the step.
void apply_over(const Setting& setting, toml::table& table, std::vector<Axis>& axes) {
  const bool is_axis = setting.key.starts_with("sweep.");
  const std::string key = is_axis ? setting.key.substr(6) : setting.key;
  if (key == "step_size" || key == "bias_share") {
    const char* other = key == "step_size" ? "bias_share" : "step_size";
    table.erase(other);
    std::erase_if(axes, [&](const Axis& axis) { return axis.key == other; });
  }
  const auto same = std::ranges::find(axes, subject_of(key), [](const Axis& axis) { return subject_of(axis.key); });
  if (!is_axis) {
    if (same != axes.end()) axes.erase(same);
    return io::apply(setting, table);
  }
  toml::table parsed;
  io::apply({"values", setting.value}, parsed);
  (same == axes.end() ? axes.emplace_back() : *same) = axis_of(key, *parsed.get("values"), {});
}

/// Leaves the table with the settings applied, and without its axes.
Sweep read_sweep(toml::table& table, const std::filesystem::path& folder, const std::vector<Setting>& settings) {
  Sweep sweep{.axes = take_axes(table, folder)};
  for (const Setting& setting : settings) apply_over(setting, table, sweep.axes);
  if (table.contains("sweep")) sweep.axes = take_axes(table, {});
  // Parameters may stand with no name, where the names are swept.
  for (const Axis& axis : sweep.axes) {
    toml::table* component = table[subject_of(axis.key)].as_table();
    if (component == nullptr || component->contains("name") || axis.values.empty()) continue;
    component->insert("name", io::label_of({axis.key, axis.values.front()}));
  }
  read_sweep_keys(table, sweep);
  const bool sweeps_init =
      std::ranges::contains(sweep.axes, "init", [](const Axis& axis) { return subject_of(axis.key); });
  if (sweep.base.init.name == "file" && !sweeps_init && !table.contains("chains")) sweep.base.chains = 0;
  return sweep;
}

void require_keys(const toml::table& table, const Sweep& sweep) {
  const auto has = [&](std::string_view key) {
    return table.contains(key) ||
           std::ranges::contains(sweep.axes, key, [](const Axis& axis) { return subject_of(axis.key); });
  };
  std::vector<std::string_view> absent;
  if (!has("potential")) absent.emplace_back("potential");
  if (!has("steps") && !has("max_steps")) absent.emplace_back("steps or max_steps");
  if (!has("step_size") && !has("bias_share")) absent.emplace_back("step_size or bias_share");
  io::require_set(table, absent);
  if (has("step_size") && has("bias_share") && !sweep.base.auto_step_size) {
    throw InputError("step_size and bias_share both set the step; keep one of them");
  }
}

}  // namespace

namespace io {

void apply(const Setting& setting, Sweep& sweep) {
  toml::table table;
  apply(setting, table);
  const std::size_t dot = setting.key.find('.');
  for_each_key(sweep.base, [&]<class Member>(std::string_view key, std::string_view, Member& member) {
    if constexpr (std::is_same_v<Member, Component>) {
      if (key != setting.key.substr(0, dot)) return;
      if (dot != std::string::npos) member.parameters.erase(setting.key.substr(dot + 1));
      if (dot == std::string::npos && setting.value.starts_with('{')) member = {};
    }
  });
  read_sweep_keys(std::move(table), sweep);
}

std::string label_of(const Setting& setting) {
  toml::table table;
  apply(setting, table);
  const toml::node& value = table.begin()->second;
  const bool is_member = setting.key.contains('.');
  return mixula::label_of(is_member ? value.as_table()->begin()->second : value);
}

Spec load_first_cell(const std::filesystem::path& file, const std::vector<Setting>& settings) {
  toml::table table = parse_spec(file);
  Sweep sweep = read_sweep(table, file.parent_path(), settings);
  for (const Axis& axis : sweep.axes) {
    if (!axis.values.empty()) apply({axis.key, axis.values.front()}, sweep);
  }
  if (sweep.base.potential.name.empty()) throw InputError("set potential in the spec or with flags");
  sweep.base.measure_at = 1;
  return sweep.base;
}

}  // namespace io

Sweep load_sweep(const std::filesystem::path& file, const std::vector<Setting>& settings) {
  toml::table table = io::parse_spec(file);
  Sweep sweep = read_sweep(table, file.parent_path(), settings);
  require_keys(table, sweep);
  // K is read between measurements, so they are closer than a run's.
  if (sweep.convergence && !sweep.max_steps && !table.contains("measure_at")) sweep.base.measure_at = 60;
  return sweep;
}

}  // namespace mixula
