// Refusals that name the key and the value.
#pragma once

#include <fmt/core.h>

#include <mixula/chain_options.hpp>
#include <mixula/error.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mixula {

inline constexpr std::int64_t max_dim = 10'000'000;

template <class Value>
void require(bool holds, std::string_view key, const Value& value, std::string_view reason) {
  if (!holds) throw InputError(fmt::format("{} = {}: {}", key, value, reason));
}

void require_between(std::string_view key, std::int64_t value, std::int64_t low, std::int64_t high);
void require_positive(std::string_view key, double value);

/// Refuses a name, and offers the nearest known one.
[[noreturn]] void refuse_unknown(std::string_view what, std::string_view name,
                                 const std::vector<std::string_view>& known);

/// The row of a table whose `entry.name` is `name`.
template <class Table>
const auto& row_named(const Table& table, std::string_view what, std::string_view name) {
  std::vector<std::string_view> known;
  for (const auto& row : table) {
    if (row.entry.name == name) return row;
    known.push_back(row.entry.name);
  }
  refuse_unknown(what, name, known);
}

template <class Table>
auto entries_of(const Table& table) {
  std::vector<decltype(table.front().entry)> entries;
  entries.reserve(table.size());
  for (const auto& row : table) entries.push_back(row.entry);
  return entries;
}

void validate(const ChainOptions& options);

}  // namespace mixula
