#include "io/column_match.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "io/column_choice.hpp"
#include "io/column_name.hpp"
#include "io/conventions.hpp"

namespace mixula::io {
namespace {

constexpr std::string_view log_prefix = "log_";

Source::Map map_between(const std::string& own, const std::string& wanted) {
  if (wanted == std::string(log_prefix) + own) return Source::Map::logarithm;
  return own == std::string(log_prefix) + wanted ? Source::Map::exponential : Source::Map::none;
}

/// Empty where a name has no column. Exact names go first, so that no other spelling takes their columns.
std::vector<std::optional<std::int64_t>> find_by_name(const std::vector<std::string>& own,
                                                      const std::vector<std::int64_t>& offered,
                                                      const std::vector<std::string>& wanted, bool are_coefficients) {
  std::multimap<std::string_view, std::int64_t> unused;
  for (const std::int64_t column : offered) unused.emplace(own[column], column);
  std::vector<std::optional<std::int64_t>> found(wanted.size());
  const auto take = [&](std::size_t j, const std::string& name) {
    const auto first = unused.lower_bound(name);
    if (found[j] || first == unused.end() || first->first != name) return;
    found[j] = first->second;
    unused.erase(first);
  };
  for (std::size_t j = 0; j < wanted.size(); ++j) take(j, wanted[j]);
  const auto is_slope = [](const std::string& name) { return name != "intercept" && name != "log_sigma"; };
  const bool has_one_slope = std::ranges::count_if(wanted, is_slope) == 1;
  for (std::size_t j = 0; j < wanted.size(); ++j) {
    const std::string& name = wanted[j];
    if (are_coefficients) {
      for (const std::string& other : names_of_coefficient(name, has_one_slope && is_slope(name))) take(j, other);
    }
    take(j, name.starts_with(log_prefix) ? name.substr(log_prefix.size()) : std::string(log_prefix) + name);
  }
  return found;
}

std::vector<std::string> wanted_as_spelt(const Coordinates& wanted, const std::vector<std::string>& header) {
  const std::vector<std::string>& all = wanted.header.empty() ? wanted.names : wanted.header;
  const std::vector<std::string> spelt = spelt_to_match(all, header);
  std::map<std::string_view, std::string_view> spellings;
  for (std::size_t j = 0; j < all.size(); ++j) spellings[all[j]] = spelt[j];
  std::vector<std::string> names;
  names.reserve(wanted.names.size());
  for (const std::string& name : wanted.names) names.emplace_back(spellings.at(name));
  return names;
}

}  // namespace

std::vector<Source> match_columns(const std::vector<std::string>& header, const std::vector<std::int64_t>& offered,
                                  const Coordinates& wanted, Pairing pairing, const FileOptions& options) {
  std::vector<Source> sources;
  sources.reserve(offered.size());
  for (const std::int64_t column : offered) sources.push_back({column});
  const std::size_t count = wanted.names.size();
  if (offered.size() != count && pairing != Pairing::by_name_among_more) return sources;

  const std::vector<std::string> own = spelt_to_match(header, wanted.header.empty() ? wanted.names : wanted.header);
  const std::vector<std::string> names = wanted_as_spelt(wanted, header);
  if (pairing != Pairing::by_place) {
    const std::vector<std::optional<std::int64_t>> found = find_by_name(own, offered, names, wanted.header.empty());
    std::vector<std::string> missing;
    bool is_misplaced = false;
    sources.resize(count);
    for (std::size_t j = 0; j < count; ++j) {
      if (!found[j]) missing.push_back(wanted.names[j]);
      if (pairing == Pairing::as_listed && found[j]) is_misplaced |= found[j] != offered[j];
      sources[j].column = found[j].value_or(sources[j].column);
    }
    if (!missing.empty() && (pairing != Pairing::as_listed || is_misplaced)) {
      std::vector<std::string> has;
      has.reserve(offered.size());
      for (const std::int64_t column : offered) has.push_back(header[column]);
      throw InputError(fmt::format(
          "none of its columns ({}) stands for {}; list with {} those for {} in that order, or set {} to go by place",
          listed_briefly(has), listed_briefly(missing), options.name_of("columns"), listed_briefly(wanted.names),
          options.name_of("by_place")));
    }
  }
  for (std::size_t j = 0; j < count; ++j) sources[j].map = map_between(own[sources[j].column], names[j]);
  return sources;
}

}  // namespace mixula::io
