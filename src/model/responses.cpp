#include "model/responses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "io/text_number.hpp"

namespace mixula::model {
namespace {

/// In the order in which they first occur.
struct Levels {
  std::vector<std::string> names;
  std::vector<double> of_rows;  ///< 0 or 1.
};

Levels levels_of(const Parameters& parameters, const io::Labels& column) {
  Levels levels;
  std::vector<Index> first_rows;
  for (Index row = 0; row < std::ssize(column.values); ++row) {
    const double value = column.values[row];
    const auto is_same = [&](Index first) {
      return value == column.values[first] || (std::isnan(value) && column.text(row) == column.text(first));
    };
    const auto level = std::ranges::find_if(first_rows, is_same) - first_rows.begin();
    levels.of_rows.push_back(double(level));
    if (level < std::ssize(first_rows)) continue;
    const std::string name = column.text(row);
    if (!std::isfinite(value) && (name.empty() || io::resembles_value(name)) && !parameters.has("success")) {
      parameters.require(false, "response",
                         fmt::format("data row {} has {}, which may be a missing value; delete the row, or name the "
                                     "level that is a success with potential.success",
                                     row + 1, io::excerpt(name)));
    }
    parameters.require(
        level < 2, "response",
        fmt::format("family = logistic needs two levels, such as 0 or 1, but data row {} has {} after {}", row + 1,
                    name, fmt::join(levels.names, " and ")));
    first_rows.push_back(row);
    levels.names.push_back(name);
  }
  return levels;
}

/// The larger of two numbers, as R's glm takes the later level, or the word that says yes.
std::optional<std::string> usual_success(const std::vector<std::string>& names) {
  if (std::ranges::all_of(names, [](const std::string& name) { return name == "0" || name == "1"; })) return "1";
  if (names.size() < 2) return std::nullopt;
  const std::optional<double> first = io::parse_number(names[0]);
  const std::optional<double> second = io::parse_number(names[1]);
  if (first && second) return names[*first < *second ? 1 : 0];
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> opposites{
      {{"yes", "no"}, {"y", "n"}, {"t", "f"}, {"success", "failure"}, {"positive", "negative"}}};
  for (const std::size_t i : {0, 1}) {
    for (const auto& [yes, no] : opposites) {
      if (io::lower_case(names[i]) == yes && io::lower_case(names[1 - i]) == no) return names[i];
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<double> real_responses(const Parameters& parameters, const io::Labels& column) {
  const auto odd = std::ranges::find_if_not(column.values, [](double y) { return std::isfinite(y); });
  if (const Index row = odd - column.values.begin(); odd != column.values.end()) {
    parameters.require(
        false, "response",
        fmt::format("family = linear needs finite numbers, but data row {} has {}; mend it or delete the row", row + 1,
                    io::excerpt(column.text(row))));
  }
  return column.values;
}

std::vector<double> binary_responses(const Parameters& parameters, const io::Labels& column, std::string& note) {
  Levels levels = levels_of(parameters, column);
  const std::string listed = fmt::format("{}", fmt::join(levels.names, " and "));
  std::optional<std::string> success = usual_success(levels.names);
  if (parameters.has("success")) {
    const std::vector<std::string> given = parameters.columns("success");
    const std::optional<double> number = io::parse_number(given.front());
    success = number ? fmt::format("{}", *number) : given.front();
    parameters.require(given.size() == 1 && std::ranges::contains(levels.names, *success), "success",
                       "must be one of the response's levels, " + listed);
  }
  parameters.require(success.has_value(), "response",
                     fmt::format("has the levels {}; name the one that is a success with potential.success", listed));
  const auto level = double(std::ranges::find(levels.names, success) - levels.names.begin());
  for (double& response : levels.of_rows) response = response == level ? 1 : 0;
  if (levels.of_rows != column.values)
    note = fmt::format("of the response's levels {}, the success is {}", listed, success.value_or(""));
  return std::move(levels.of_rows);
}

}  // namespace mixula::model
