#include "io/run_record.hpp"

#include <mixula/catalog.hpp>

#include <nlohmann/json.hpp>

#include "input/checks.hpp"
#include "io/mapped_file.hpp"
#include "io/spec_json.hpp"

namespace mixula::io {
namespace {

constexpr int format_version = 1;

Json record_of(const RunResult& result, const Ensemble& ensemble, std::string_view trajectory) {
  const std::optional<std::int64_t>& first_diverged = result.divergence.first_step;
  return {{"format_version", format_version},
          {"version", version()},
          {"spec", spec_to_json(result.spec)},
          {"fingerprint", ensemble.fingerprint()},
          {"trajectory", trajectory},
          {"step_size_was_auto", result.spec.auto_step_size},
          {"coordinates", ensemble.coordinate_names()},
          {"backend", name_of(result.spec.backend)},
          {"precision", name_of(result.spec.precision)},
          {"device", result.device},
          {"steps_taken", result.steps_taken},
          {"interrupted", result.interrupted},
          {"diverged", result.divergence.count},
          {"first_diverged_step", first_diverged ? Json(*first_diverged) : Json()},
          {"warnings", ensemble.warnings()},
          {"seconds_advancing", result.seconds_advancing},
          {"seconds_measuring", result.seconds_measuring}};
}

RunRecord record_from(const Json& json) {
  require(json.at("format_version") == format_version, "format_version", json.at("format_version").dump(),
          "is not one that this version of mixula reads");
  RunRecord record{{stored_spec(json), json.at("device")}, json.at("version")};
  RunResult& result = record.result;
  result.spec.auto_step_size = json.at("step_size_was_auto");
  record.fingerprint = json.value("fingerprint", "");
  record.trajectory = json.value("trajectory", "");
  json.at("coordinates").get_to(record.coordinates);
  json.at("warnings").get_to(record.warnings);
  json.at("steps_taken").get_to(result.steps_taken);
  json.at("interrupted").get_to(result.interrupted);
  json.at("diverged").get_to(result.divergence.count);
  if (result.divergence.count > 0) result.divergence.first_step = json.at("first_diverged_step").get<std::int64_t>();
  json.at("seconds_advancing").get_to(result.seconds_advancing);
  json.at("seconds_measuring").get_to(result.seconds_measuring);
  return record;
}

}  // namespace

std::string record_text(const RunResult& result, const Ensemble& ensemble, std::string_view trajectory) {
  return record_of(result, ensemble, trajectory).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

RunRecord read_record(const std::filesystem::path& file) {
  const MappedFile mapped(file);
  try {
    return record_from(Json::parse(mapped.bytes()));
  } catch (const std::exception& error) {
    mapped.refuse(error.what());
  }
}

}  // namespace mixula::io
