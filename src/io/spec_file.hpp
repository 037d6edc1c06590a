// The steps of reading a spec, which a sweep's spec shares.
#pragma once

#include <toml++/toml.h>

#include <mixula/spec.hpp>

namespace mixula::io {

/// The file's table, with its paths taken from its folder; an empty table for an empty path.
[[nodiscard]] toml::table parse_spec(const std::filesystem::path& file);

/// Reads the keys that the table has over those of `spec`. Refuses any that is neither a run's nor a sweep's.
void read_keys(const toml::table& table, Spec& spec);

/// Refuses a spec that lacks these keys, and says so if one of them stands under a table's heading.
void require_set(const toml::table& table, const std::vector<std::string_view>& absent);

void read_value(std::string_view key, const toml::node& node, double& value);
void read_value(std::string_view key, const toml::node& node, std::int64_t& value);
void read_value(std::string_view key, const toml::node& node, std::string& value);
void read_value(std::string_view key, const toml::node& node, std::vector<double>& values);

}  // namespace mixula::io
