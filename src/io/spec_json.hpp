// A spec as the "spec" member of run.json.
#pragma once

#include <mixula/spec.hpp>

#include <nlohmann/json_fwd.hpp>

namespace mixula::io {

using Json = nlohmann::ordered_json;

/// Every key, with null for one that is not set. An automatic step is "auto" until it has been chosen.
[[nodiscard]] Json spec_to_json(const Spec& spec);

/// A key that is absent or null keeps its default, and an unknown one is passed over. Throws InputError for a value of
/// the wrong type.
[[nodiscard]] Spec spec_from_json(const Json& json);

/// The spec that a run or a replicate was stored with, in today's terms. `stored` has its "spec" and its "version".
[[nodiscard]] Spec stored_spec(const Json& stored);

/// As a spec file has it. A value too long to read is left out, with a comment that says so.
[[nodiscard]] std::string spec_to_toml(const Spec& spec);

}  // namespace mixula::io
