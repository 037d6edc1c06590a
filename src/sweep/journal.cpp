#include "sweep/journal.hpp"

#include <fmt/core.h>

#include <mixula/catalog.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/mapped_file.hpp"
#include "io/spec_json.hpp"

namespace mixula::sweeping {
namespace {

namespace fs = std::filesystem;
using io::Json;

constexpr int format_version = 1;

/// JSON has no infinity, and the KL of a point mass is one.
Json stored(const std::optional<double>& value) {
  if (!value) return {};
  return std::isfinite(*value) ? Json(*value) : Json(fmt::format("{}", *value));
}

std::optional<double> restored(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

/// Estimates repeat their names and methods, so each text stands once, and by its number after that.
class Texts {
 public:
  std::size_t number_of(std::string_view text) {
    const auto [place, is_new] = numbers_.try_emplace(text, all_.size());
    if (is_new) all_.push_back(text);
    return place->second;
  }
  [[nodiscard]] const std::vector<std::string_view>& all() const { return all_; }

 private:
  std::map<std::string_view, std::size_t> numbers_;
  std::vector<std::string_view> all_;
};

Measurement measurement_from(const Json& json, const std::vector<std::string>& texts) {
  Measurement measurement{json.at(0), json.at(1), json.at(2), {}};
  constexpr std::array kinds{Kind::exact, Kind::lower_bound, Kind::proxy};
  for (const Json& row : json.at(3)) {
    const auto* place = std::ranges::find(kinds, texts.at(row.at(4)), [](Kind kind) { return name_of(kind); });
    measurement.estimates.push_back({texts.at(row.at(0)), restored(row.at(1)), restored(row.at(2)), restored(row.at(3)),
                                     kinds.at(place - kinds.begin()), texts.at(row.at(5))});
  }
  return measurement;
}

Replicate replicate_from(const Json& json) {
  Replicate replicate{.spec = io::stored_spec(json),
                      .device = json.at("device"),
                      .threads = json.at("threads"),
                      .divergence = {.count = json.at("diverged")},
                      .warnings = json.at("warnings"),
                      .stopped_on_settling = json.at("stopped_on_settling"),
                      .is_stuck = json.at("stuck"),
                      .relaxation_time = restored(json.at("relaxation_time")).value(),
                      .seconds_advancing = json.at("seconds_advancing"),
                      .seconds_measuring = json.at("seconds_measuring")};
  if (const Json& first = json.at("first_diverged_step"); !first.is_null()) replicate.divergence.first_step = first;
  replicate.step_error = restored(json.value("step_error", Json()));
  const std::vector<std::string> texts = json.at("texts");
  for (const Json& each : json.at("measurements")) replicate.measurements.push_back(measurement_from(each, texts));
  return replicate;
}

void add_lines(const io::MappedFile& file, Stored& all) {
  std::size_t number = 1;
  for (std::string_view rest = file.bytes().substr(0, file.bytes().rfind('\n') + 1); !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const Json json = Json::parse(line, nullptr, false);
    if (json.is_discarded()) continue;
    try {
      if (json.at("format_version") > format_version) throw std::runtime_error("a newer mixula wrote it");
      Replicate replicate = replicate_from(json);
      Replicate& held = all[{json.at("cell"), json.at("replicate")}];
      if (replicate.spec.steps >= held.spec.steps) held = std::move(replicate);
    } catch (const std::exception& error) {
      file.refuse(fmt::format("line {}: {}", number, error.what()));
    }
  }
}

}  // namespace

std::string journal_line(const std::string& cell_id, std::int64_t number, const Replicate& replicate) {
  Texts texts;
  Json measurements = Json::array();
  for (const Measurement& measurement : replicate.measurements) {
    Json::array_t rows;
    for (const Estimate& estimate : measurement.estimates) {
      rows.emplace_back(Json::array_t{texts.number_of(estimate.metric), stored(estimate.value),
                                      stored(estimate.standard_error), stored(estimate.floor),
                                      texts.number_of(name_of(estimate.kind)), texts.number_of(estimate.method)});
    }
    measurements.push_back(Json::array({measurement.step, measurement.time, measurement.diverged, std::move(rows)}));
  }
  const std::optional<std::int64_t>& first_diverged = replicate.divergence.first_step;
  Json line{{"format_version", format_version},
            {"version", version()},
            {"cell", cell_id},
            {"replicate", number},
            {"spec", io::spec_to_json(replicate.spec)},
            {"device", replicate.device},
            {"threads", replicate.threads},
            {"diverged", replicate.divergence.count},
            {"first_diverged_step", first_diverged ? Json(*first_diverged) : Json()},
            {"warnings", replicate.warnings},
            {"stopped_on_settling", replicate.stopped_on_settling},
            {"stuck", replicate.is_stuck},
            {"relaxation_time", stored(replicate.relaxation_time)},
            {"step_error", stored(replicate.step_error)},
            {"seconds_advancing", replicate.seconds_advancing},
            {"seconds_measuring", replicate.seconds_measuring},
            {"texts", texts.all()}};
  line["measurements"] = std::move(measurements);
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Replicate replicate_in(std::string_view line) { return replicate_from(Json::parse(line)); }

std::string journal_name_of(int shard, int shards) { return fmt::format("cells-{}-of-{}.jsonl", shard, shards); }

std::vector<fs::path> journals_in(const fs::path& folder) {
  std::vector<fs::path> journals;
  std::error_code no_folder;
  for (const fs::path& path : fs::directory_iterator(folder, no_folder)) {
    const std::string name = path.filename();
    const bool is_of_shard = name.starts_with("cells-") && name.contains("-of-") && name.ends_with(".jsonl");
    if (is_of_shard || name == journal_name) journals.push_back(path);
  }
  std::ranges::sort(journals);
  return journals;
}

Stored read_journal(const fs::path& folder) {
  Stored all;
  for (const fs::path& journal : journals_in(folder)) add_lines(io::MappedFile(journal), all);
  return all;
}

}  // namespace mixula::sweeping
