#include "io/sample_file.hpp"

#include <fmt/format.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "io/column_choice.hpp"

namespace mixula::io {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view reason) {
  throw InputError(fmt::format("cannot use {}: {}", file.string(), reason));
}

std::vector<double> read_weights(const SampleFile& file) {
  Table table = read_table(file.path, {.columns = {file.weights}});
  if (table.columns != 1)
    refuse(file.path, fmt::format("the weights '{}' are {} columns, not one", file.weights, table.columns));
  const auto [least, most] = std::ranges::minmax_element(table.values);
  if (*least < 0) {
    refuse(file.path, fmt::format("row {} has the weight {}; weights must not be negative, and are not logarithms",
                                  least - table.values.begin() + 1, *least));
  }
  const double unit = *most;
  if (unit == 0) refuse(file.path, "all of its weights are zero");
  for (double& weight : table.values) weight /= unit;
  return std::move(table.values);
}

/// Keeps the columns at `sources`, in that order.
void take_columns(Table& table, const std::vector<std::size_t>& sources) {
  std::vector<double> row(sources.size());
  auto out = table.values.begin();
  for (auto first = table.values.begin(); first != table.values.end(); first += table.columns) {
    std::ranges::transform(sources, row.begin(), [&](std::size_t j) { return first[std::ptrdiff_t(j)]; });
    out = std::ranges::copy(row, out).out;
  }
  table.values.erase(out, table.values.end());
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), [&](std::size_t j) { return table.names[j]; });
  table.names = std::move(names);
  table.columns = std::ssize(sources);
}

/// A parameter may have such a name too, but then its values are not whole.
bool is_counter(const Table& table, std::size_t column) {
  constexpr std::array<std::string_view, 6> names{"chain", "draw", "iteration", "Chain", "Draw", "Iteration"};
  if (!std::ranges::contains(names, table.names[column])) return false;
  for (std::size_t i = column; i < table.values.size(); i += table.columns) {
    if (table.values[i] != std::floor(table.values[i])) return false;
  }
  return true;
}

void drop_counters(Table& table) {
  std::vector<std::size_t> kept;
  for (std::size_t j = 0; j < table.names.size(); ++j) {
    if (!is_counter(table, j)) kept.push_back(j);
  }
  if (!kept.empty() && kept.size() < table.names.size()) take_columns(table, kept);
}

std::string placed_remark(std::span<const std::string> names) {
  constexpr std::size_t most = 8;
  return fmt::format(" (its columns {}{} matched by place)", fmt::join(names.first(std::min(names.size(), most)), " "),
                     names.size() > most ? " ..." : "");
}

}  // namespace

SampleTable read_sample(const SampleFile& file) {
  Selection selection{.columns = file.columns};
  if (!file.weights.empty()) selection.except = {file.weights};
  SampleTable sample{file.path, read_table(file.path, selection), {}};
  if (file.columns.empty()) drop_counters(sample.points);
  if (file.weights.empty()) return sample;

  const std::vector<double> weights = read_weights(file);
  const double total = std::reduce(weights.begin(), weights.end());
  Table& points = sample.points;
  points.rows = 0;
  for (std::int64_t row = 0; row < std::ssize(weights); ++row) {
    if (weights[row] == 0) continue;
    if (row > points.rows) {
      std::copy_n(&points.values[row * points.columns], points.columns, &points.values[points.rows * points.columns]);
    }
    sample.shares.push_back(weights[row] / total);
    ++points.rows;
  }
  points.values.resize(points.rows * points.columns);
  if (std::ranges::min(sample.shares) == std::ranges::max(sample.shares)) sample.shares.clear();
  return sample;
}

void SampleTable::align_with(const std::vector<std::string>& names) {
  if (names.size() != points.names.size() || names == points.names) return;
  const std::vector<std::string> wanted = spelt_with_dots(names, points.names);
  const std::vector<std::string> own = spelt_with_dots(points.names, names);
  std::map<std::string_view, std::size_t> places;
  for (std::size_t j = 0; j < own.size(); ++j) places[own[j]] = j;
  std::vector<std::size_t> sources;
  const std::string* misplaced = nullptr;
  for (std::size_t j = 0; j < wanted.size(); ++j) {
    const auto found = places.find(wanted[j]);
    if (found == places.end() || wanted[j].empty()) continue;
    if (own[j] != wanted[j]) misplaced = &points.names[found->second];
    sources.push_back(found->second);
    places.erase(found);
  }
  if (misplaced == nullptr) {
    if (own != wanted) remark = placed_remark(points.names);
    return;
  }
  if (sources.size() < names.size()) {
    refuse(path, fmt::format("its column '{}' is in another place than that coordinate, and other names differ; list "
                             "the columns of the same coordinates in one order, under names that match",
                             *misplaced));
  }
  take_columns(points, sources);
}

void SampleTable::require_range(int scalar_bytes) const {
  const double largest = scalar_bytes == sizeof(double) ? 1e150 : 1e18;
  const auto found = std::ranges::find_if(points.values, [&](double value) { return std::abs(value) > largest; });
  if (found == points.values.end()) return;
  refuse(path,
         fmt::format("it holds {}, and float{} can measure values only up to {}", *found, 8 * scalar_bytes, largest));
}

}  // namespace mixula::io
