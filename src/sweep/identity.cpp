// Stored sweeps rest on these digests. A key enters only where it differs from its default, so a new key changes none.
#include "sweep/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <nlohmann/json.hpp>

#include "io/file_list.hpp"
#include "io/included_files.hpp"
#include "io/mapped_file.hpp"
#include "io/spec_json.hpp"
#include "io/spec_keys.hpp"

namespace mixula::sweeping {
namespace {

/// Its keys are sorted.
using SortedJson = nlohmann::json;

std::string digest_of(std::string_view bytes) {
  const boost::uuids::uuid digest = boost::uuids::name_generator_sha1({})(bytes.data(), bytes.size());
  return fmt::format("{:02x}{:02x}", fmt::join(digest.begin(), digest.begin() + 6, ""),
                     fmt::join(digest.end() - 2, digest.end(), ""));
}

std::string text_of(const SortedJson& settings) {
  return settings.dump(-1, ' ', false, SortedJson::error_handler_t::replace);
}

SortedJson settings_of(const Spec& spec, const FileDigests& digests) {
  static const io::Json defaults = io::spec_to_json({});
  const io::Json given = io::spec_to_json(spec);
  SortedJson settings = SortedJson::object();
  for (const auto& item : given.items()) {
    if (item.value() != defaults.at(item.key())) settings[item.key()] = item.value();
  }
  for (const std::string_view key : io::path_keys) {
    std::string pointer = fmt::format("/{}", key);
    std::ranges::replace(pointer, '.', '/');
    const SortedJson::json_pointer path(pointer);
    if (settings.contains(path) && settings[path].is_string())
      settings[path] = digests.of(settings[path].get<std::string>(), key == "potential.path");
  }
  return settings;
}

}  // namespace

std::string FileDigests::of(const std::filesystem::path& file, bool is_code) const {
  const std::scoped_lock lock(mutex_);
  std::string& digest = known_[file];
  if (!digest.empty()) return digest;
  std::string all;
  for (const auto& part : io::files_named(file)) all += digest_of(io::MappedFile(part).bytes());
  return digest = all + (is_code ? io::digest_of_includes(file) : "");
}

Identity identify(const Sweep& own, const std::optional<BiasGoal>& goal, const FileDigests& digests,
                  bool machine_is_swept) {
  SortedJson settings = settings_of(own.base, digests);
  if (!own.step_rule.empty()) settings["step_size"] = own.step_rule;
  if (goal) settings["step_size"] = {{goal->metric, goal->bias}};
  if (settings.contains("metrics")) {
    const std::vector<std::string> usual = Spec{}.metrics;
    std::sort(settings["metrics"].begin(), settings["metrics"].end());
    if (std::ranges::is_permutation(own.base.metrics, usual)) settings.erase("metrics");
  }
  if (own.max_steps) settings["until_settled"] = true;
  if (!machine_is_swept) {
    settings.erase("backend");
    settings.erase("threads");
  }
  SortedJson law = SortedJson::object();
  for (const char* key :
       {"potential", "scheme", "init", "preconditioner", "dim", "chains", "step_size", "step_decay", "seed"}) {
    if (settings.contains(key)) law[key] = settings[key];
  }
  return {digest_of(text_of(settings)), digest_of(text_of(law))};
}

std::uint64_t seed_of(const std::string& seed_text, std::int64_t replicate) {
  return std::stoull(digest_of(fmt::format("{} {}", seed_text, replicate)).substr(0, 12), nullptr, 16);
}

}  // namespace mixula::sweeping
