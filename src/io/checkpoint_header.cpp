#include "io/checkpoint_header.hpp"

#include <mixula/catalog.hpp>
#include <mixula/random/counter.hpp>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "input/checks.hpp"
#include "io/checksum.hpp"
#include "io/included_files.hpp"
#include "io/spec_json.hpp"
#include "io/spec_keys.hpp"

namespace mixula::io {
namespace {

constexpr std::array<std::string_view, 5> free_keys{"steps", "measure_at", "backend", "threads", "save_samples"};
constexpr std::array chosen_keys{"step_size", "precision", "escape_radius", "burn_in", "backend"};

std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string setting_text(std::string_view key, const Json& value) {
  constexpr std::size_t longest = 200;
  std::error_code ignored;
  if (std::ranges::contains(path_keys, key) && value.is_string() &&
      std::filesystem::is_regular_file(value.get<std::string>(), ignored)) {
    const MappedFile file(value.get<std::string>());
    return fmt::format("a file of {} bytes with checksum {:08x}{}", file.bytes().size(), checksum(file, file.bytes()),
                       key == "potential.path" ? digest_of_includes(file.path()) : "");
  }
  const std::string text = dumped(value);
  return text.size() > longest ? fmt::format("{} characters with checksum {:08x}", text.size(), checksum(text)) : text;
}

template <class Read>
auto read_section(const CheckpointFile& file, CheckpointSection section, const Read& read) {
  try {
    return read(Json::parse(file.sections().at(section)));
  } catch (const std::exception& error) {
    file.refuse(fmt::format("its section {} cannot be read: {}", std::size_t{section}, error.what()));
  }
}

}  // namespace

FixedSettings fixed_settings(const Spec& given) {
  const Json defaults = spec_to_json({});
  const Json json = spec_to_json(given);
  FixedSettings settings;
  for (const auto& item : json.items()) {
    if (std::ranges::contains(free_keys, item.key()) || item.value() == defaults.at(item.key())) continue;
    if (!item.value().is_object()) {
      settings[item.key()] = setting_text(item.key(), item.value());
      continue;
    }
    for (const auto& member : item.value().items()) {
      const std::string key = item.key() + '.' + member.key();
      if (member.key() == "name" && member.value() == defaults.at(item.key()).at("name")) continue;
      settings[key] = setting_text(key, member.value());
    }
  }
  return settings;
}

std::string fingerprint_of(const FixedSettings& settings) {
  return fmt::format("{:08x}", checksum(dumped(Json(settings))));
}

void require_unchanged(const FixedSettings& now, const FixedSettings& saved) {
  const auto value_in = [](const FixedSettings& settings, const std::string& key) {
    return settings.contains(key) ? settings.at(key) : "the default";
  };
  for (const FixedSettings* settings : {&now, &saved}) {
    for (const auto& [key, value] : *settings) {
      require(value_in(now, key) == value_in(saved, key), key, value_in(now, key),
              fmt::format("the checkpoint was made with {}; go back to that, or start over with --force in place of "
                          "--resume",
                          value_in(saved, key)));
    }
  }
}

std::string text_of(const CheckpointHeader& header) {
  const Json resolved = spec_to_json(header.chosen);
  Json chosen;
  for (const char* key : chosen_keys) chosen[key] = resolved.at(key);
  return dumped({{"version", version()},
                 {"settings", header.settings},
                 {"chosen", chosen},
                 {"warnings", header.warnings},
                 {"step", header.step},
                 {"opening_step", header.opening_step},
                 {"first_diverged_step", header.first_diverged_step ? Json(*header.first_diverged_step) : Json()},
                 {"draws", header.draws},
                 {"start_is_forgotten", header.start_is_forgotten},
                 {"arrays", header.arrays}});
}

CheckpointHeader read_header(const CheckpointFile& file) {
  if (file.sections().size() <= preconditioner_section) file.refuse("it holds no ensemble");
  return read_section(file, header_section, [](const Json& json) {
    CheckpointHeader header{.chosen = spec_from_json(json.at("chosen"))};
    json.at("settings").get_to(header.settings);
    json.at("warnings").get_to(header.warnings);
    json.at("step").get_to(header.step);
    json.at("opening_step").get_to(header.opening_step);
    if (const Json& first = json.at("first_diverged_step"); !first.is_null()) {
      header.first_diverged_step = first.get<std::int64_t>();
    }
    json.at("draws").get_to(header.draws);
    json.at("start_is_forgotten").get_to(header.start_is_forgotten);
    json.at("arrays").get_to(header.arrays);
    require_between("step", header.step, 0, max_steps);
    require_between("opening_step", header.opening_step, 0, header.step);
    require_between("draws", header.draws, 0, max_steps);
    require_positive("step_size", header.chosen.step_size);
    require(header.chosen.precision != Precision::automatic, "precision", "auto", "must have been chosen");
    return header;
  });
}

std::string text_of(const RunNotes& notes) {
  return dumped({{"measured_through", notes.measured_through},
                 {"seconds_advancing", notes.seconds_advancing},
                 {"seconds_measuring", notes.seconds_measuring},
                 {"trajectory", notes.trajectory.choice},
                 {"trajectory_frames", notes.trajectory.frames},
                 {"trajectory_checksum", notes.trajectory.checksum}});
}

RunNotes read_notes(const CheckpointFile& file) {
  if (file.sections().size() <= rows_section) file.refuse("it holds an ensemble, and not a run");
  return read_section(file, notes_section, [](const Json& json) {
    RunNotes notes;
    json.at("measured_through").get_to(notes.measured_through);
    json.at("seconds_advancing").get_to(notes.seconds_advancing);
    json.at("seconds_measuring").get_to(notes.seconds_measuring);
    json.at("trajectory").get_to(notes.trajectory.choice);
    json.at("trajectory_frames").get_to(notes.trajectory.frames);
    json.at("trajectory_checksum").get_to(notes.trajectory.checksum);
    require_between("trajectory_frames", notes.trajectory.frames, 0, max_steps + 1);
    return notes;
  });
}

}  // namespace mixula::io
