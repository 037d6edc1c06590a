#include "io/sample_columns.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "io/column_name.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

constexpr std::string_view no_weights = "none";

bool is_weight(Role role) { return role == Role::weight || role == Role::log_weight; }

/// Conventions yield to the names of the wanted coordinates: a regression may have a predictor called weight.
std::vector<Role> roles_in(const DataFile& file, const std::vector<std::string>& header, const Coordinates& wanted) {
  std::vector<Role> roles = roles_of(header, [&](std::int64_t column) { return file.first_values(column); });
  roles.resize(file.columns().size(), Role::coordinate);
  const std::set<std::string_view> names(wanted.names.begin(), wanted.names.end());
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!file.columns()[j].coordinate && roles[j] == Role::coordinate) roles[j] = Role::bookkeeping;
    if (!header[j].empty() && names.contains(header[j])) roles[j] = Role::coordinate;
  }
  return roles;
}

/// The column that the user named, which takes the place of any that conventions would choose.
std::optional<std::int64_t> take_named_weights(const DataFile& file, const SampleFile& request,
                                               const FileOptions& options, std::vector<Role>& roles) {
  if (request.weights.empty() && request.log_weights.empty()) return std::nullopt;
  if (!request.weights.empty() && !request.log_weights.empty()) {
    throw InputError(
        fmt::format("set only one of {} and {}", options.name_of("weights"), options.name_of("log_weights")));
  }
  const std::string entry = request.weights + request.log_weights;
  std::optional<std::int64_t> named;
  if (entry != no_weights) {
    const std::vector<std::int64_t> found = choose_columns(file.columns(), {{entry}});
    if (found.size() > 1)
      throw InputError(fmt::format("the weights '{}' are {} columns, not one", entry, found.size()));
    named = found.front();
  }
  const bool are_logarithms = named && (roles[*named] == Role::log_weight || !request.log_weights.empty());
  std::ranges::replace(roles, Role::weight, Role::coordinate);
  std::ranges::replace(roles, Role::log_weight, Role::bookkeeping);
  if (named) roles[*named] = are_logarithms ? Role::log_weight : Role::weight;
  return named;
}

/// The one column that conventions take for weights, if any.
std::optional<std::int64_t> find_weights(const std::vector<std::string>& header, const std::vector<Role>& roles,
                                         const FileOptions& options) {
  const auto found = std::ranges::find_if(roles, is_weight);
  if (found == roles.end()) return std::nullopt;
  const std::string& name = header[found - roles.begin()];
  const bool may_be_parameter = is_from_unweighted_sampler(header) && !is_never_data(name);
  if (may_be_parameter || std::ranges::count_if(roles, is_weight) > 1) {
    throw InputError(
        fmt::format("its column '{0}' may or may not hold the weights; set {1} to {0}, another column or {2}", name,
                    options.name_of("weights"), no_weights));
  }
  return found - roles.begin();
}

std::vector<Source> sources_in(const DataFile& file, const std::vector<Role>& roles, const SampleFile& request,
                               const Coordinates& wanted, const FileOptions& options, bool has_names) {
  // Both sides were given one list of names, which each may spell in its own way.
  const bool follows_list = has_names && !request.by_place && !request.columns.empty() &&
                            request.columns == wanted.listed && std::ranges::none_of(request.columns, is_integer);
  std::vector<Column> columns = file.columns();
  for (std::size_t j = 0; j < columns.size(); ++j) columns[j].coordinate = follows_list || roles[j] == Role::coordinate;
  const std::vector<std::int64_t> offered =
      choose_columns(columns, follows_list ? Selection() : Selection{request.columns});
  if (!has_names) {
    std::vector<Source> sources;
    sources.reserve(offered.size());
    for (const std::int64_t column : offered) sources.push_back({column});
    return sources;
  }
  Pairing pairing = follows_list || wanted.header.empty() ? Pairing::by_name_among_more : Pairing::by_name;
  if (!request.columns.empty() && !follows_list) pairing = Pairing::as_listed;
  return match_columns(file.names(), offered, wanted, request.by_place ? Pairing::by_place : pairing, options);
}

}  // namespace

SampleColumns assign_columns(const DataFile& file, const SampleFile& request, const Coordinates& wanted,
                             const FileOptions& options) {
  const std::vector<std::string> header = file.names();
  std::vector<Role> roles = roles_in(file, header, wanted);
  if (const auto element = std::ranges::find(roles, Role::element); element != roles.end()) {
    throw InputError(fmt::format(
        "it is a long table, in which (chain, draw) repeats for each value of '{}'; save a column for each element, as "
        "InferenceData.to_dataframe does",
        header[element - roles.begin()]));
  }
  std::optional<std::int64_t> weights = take_named_weights(file, request, options, roles);
  const std::optional<Role> named_role = weights.transform([&](std::int64_t column) { return roles[column]; });
  std::vector<std::string> own;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (roles[j] == Role::coordinate || !request.columns.empty()) own.push_back(header[j]);
  }
  const bool has_names = !are_placeholders(own) && !are_placeholders(wanted.names);
  SampleColumns columns{.sources = sources_in(file, roles, request, wanted, options, has_names),
                        .by_place = !has_names || request.by_place};
  for (const Source& source : columns.sources) roles[source.column] = Role::coordinate;
  for (const Role role : {Role::chain, Role::draw, Role::warm_up}) {
    // The last, since posterior's .draw, which follows .iteration, is the one that is always filled in.
    const auto found = std::find(roles.rbegin(), roles.rend(), role);
    if (found == roles.rend()) continue;
    columns.labelled.push_back(roles.rend() - found - 1);
    columns.roles.push_back(role);
  }
  if (!weights) weights = find_weights(header, roles, options);
  if (weights) {
    columns.labelled.push_back(*weights);
    columns.roles.push_back(named_role.value_or(roles[*weights]));
  }
  return columns;
}

std::string account_of(const SampleColumns& columns, const std::vector<std::string>& header,
                       const Coordinates& wanted) {
  if (header.empty()) return "";
  std::vector<std::string> rest = header;
  std::vector<std::string> used;
  const bool is_matched = wanted.names.size() == columns.sources.size();
  for (const Source& source : columns.sources) {
    std::string name = std::exchange(rest[source.column], {});
    if (is_matched && ColumnName(name).array != ColumnName(wanted.names[used.size()]).array) {
      if (source.map != Source::Map::none)
        name = fmt::format("{}({})", source.map == Source::Map::logarithm ? "log" : "exp", name);
      name += " as " + wanted.names[used.size()];
    }
    used.push_back(std::move(name));
  }
  std::string account = "used " + listed_briefly(used) + (columns.by_place && is_matched ? " by place" : "");
  if (columns.is_weighted()) {
    rest[columns.labelled.back()].clear();
    account += fmt::format("; {} from {}", columns.roles.back() == Role::weight ? "weights" : "logarithms of weights",
                           header[columns.labelled.back()]);
  }
  std::erase(rest, "");
  return rest.empty() ? account : account + "; left out " + listed_briefly(rest);
}

}  // namespace mixula::io
