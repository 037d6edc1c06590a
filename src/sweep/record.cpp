#include "sweep/record.hpp"

#include <fmt/format.h>

#include <mixula/catalog.hpp>

#include <nlohmann/json.hpp>
#include <set>

#include "input/checks.hpp"
#include "io/mapped_file.hpp"
#include "io/result_files.hpp"
#include "io/spec_json.hpp"
#include "io/staged_file.hpp"
#include "sweep/journal.hpp"

namespace mixula::sweeping {
namespace {

namespace fs = std::filesystem;
using io::Json;
using io::record_name;

constexpr int record_version = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json shared_spec(const Sweep& grid) {
  Json spec = io::spec_to_json(grid.base);
  if (!grid.step_rule.empty()) spec["step_size"] = grid.step_rule;
  if (grid.bias_share) spec["step_size"] = nullptr;
  spec["replicates"] = grid.replicates;
  spec["max_steps"] = or_null(grid.max_steps);
  spec["bias_share"] = or_null(grid.bias_share);
  for (const Axis& axis : grid.axes) spec.erase(axis.key);
  return spec;
}

/// Calls `use` with the record, and names the file in whatever goes wrong.
template <class Use>
auto with_record(const fs::path& folder, const Use& use) {
  const io::MappedFile file(folder / record_name);
  try {
    const Json record = Json::parse(file.bytes());
    if (record.at("format_version") > record_version) file.refuse("a newer mixula wrote it");
    return use(record);
  } catch (const Json::exception& error) {
    file.refuse(error.what());
  }
}

}  // namespace

void write_record(const fs::path& folder, const Sweep& grid, const SweepResult& result) {
  Json axes = Json::object();
  for (const Axis& axis : grid.axes) axes[axis.key] = axis.values;
  Json cells = Json::array();
  std::set<std::string> backends;
  std::set<std::string> devices;
  double advancing = 0;
  double measuring = 0;
  for (const Cell& cell : result.cells) {
    cells.push_back({{"id", cell.id},
                     {"finished", cell.replicates.size()},
                     {"labels", cell.labels},
                     {"step_rule", cell.step_rule},
                     {"tuned_for", or_null(cell.tuned_for)}});
    for (const auto& [number, replicate] : cell.replicates) {
      backends.emplace(name_of(replicate.spec.backend));
      devices.insert(replicate.device);
      advancing += replicate.seconds_advancing;
      measuring += replicate.seconds_measuring;
    }
  }
  Json record{{"format_version", record_version},
              {"version", version()},
              {"spec", shared_spec(grid)},
              {"sweep", axes},
              {"convergence", grid.convergence ? Json{{"metric", result.metric}, {"epsilon", result.epsilon}} : Json()},
              {"backend", fmt::format("{}", fmt::join(backends, "; "))},
              {"device", fmt::format("{}", fmt::join(devices, "; "))},
              {"interrupted", result.interrupted},
              {"seconds_advancing", advancing},
              {"seconds_measuring", measuring}};
  record["cells"] = std::move(cells);
  io::write_file(folder / record_name, record.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

bool holds_sweep(const fs::path& folder) {
  if (!fs::is_regular_file(folder / record_name)) return false;
  return Json::parse(io::MappedFile(folder / record_name).bytes(), nullptr, false).contains("sweep");
}

Settings settings_in(const fs::path& folder) {
  return with_record(folder, [](const Json& record) {
    Settings settings;
    const auto add = [&](const std::string& key, const Json& value) {
      if (!value.is_null()) settings.emplace_back(key, value.is_string() ? value.get<std::string>() : value.dump());
    };
    for (const auto& item : record.at("spec").items()) add(item.key(), item.value());
    for (const auto& item : record.at("sweep").items()) {
      add("sweep." + item.key(), fmt::format("{}", fmt::join(item.value().get<std::vector<std::string>>(), ", ")));
    }
    for (const char* key : {"convergence", "device", "version", "seconds_advancing", "seconds_measuring"}) {
      add(key, record.at(key));
    }
    return settings;
  });
}

SweepResult read_sweep(const fs::path& folder) {
  std::size_t finished = 0;
  SweepResult result = with_record(folder, [&](const Json& record) {
    SweepResult read{.interrupted = record.at("interrupted")};
    for (const auto& axis : record.at("sweep").items()) read.keys.push_back(axis.key());
    if (const Json& convergence = record.at("convergence"); !convergence.is_null()) {
      convergence.at("metric").get_to(read.metric);
      convergence.at("epsilon").get_to(read.epsilon);
    }
    for (const Json& each : record.at("cells")) {
      Cell& cell = read.cells.emplace_back(Cell{each.at("id"), each.at("labels"), each.at("step_rule")});
      finished += each.at("finished").get<std::size_t>();
      cell.labels.resize(read.keys.size());
      if (const Json& epsilon = each.at("tuned_for"); !epsilon.is_null()) cell.tuned_for = epsilon.get<double>();
    }
    return read;
  });
  Stored stored = read_journal(folder);
  require(!stored.empty() && stored.size() >= finished, "folder", folder.string(),
          fmt::format("its {} has {} finished ensembles, and run.json counts {}; restore it, or run the sweep again",
                      journal_name, stored.size(), finished));
  for (Cell& cell : result.cells) {
    for (auto at = stored.lower_bound({cell.id, 0}); at != stored.end() && at->first.first == cell.id; ++at) {
      cell.replicates[at->first.second] = std::move(at->second);
    }
  }
  return result;
}

}  // namespace mixula::sweeping
