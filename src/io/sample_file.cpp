#include "io/sample_file.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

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

}  // namespace

SampleTable read_sample(const SampleFile& file) {
  Selection selection{.columns = file.columns};
  if (!file.weights.empty()) selection.except = {file.weights};
  SampleTable sample{file.path, read_table(file.path, selection), {}};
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
  std::map<std::string_view, std::size_t> places;
  for (std::size_t j = 0; j < names.size(); ++j) places[points.names[j]] = j;
  std::vector<std::size_t> sources;
  const std::string* misplaced = nullptr;
  for (std::size_t j = 0; j < names.size(); ++j) {
    const auto found = places.find(names[j]);
    if (found == places.end() || names[j].empty()) continue;
    if (points.names[j] != names[j]) misplaced = &names[j];
    sources.push_back(found->second);
    places.erase(found);
  }
  if (misplaced == nullptr) return;
  if (sources.size() < names.size()) {
    refuse(path, fmt::format("its column '{}' is in another place than that coordinate, and other names differ; list "
                             "the columns of the same coordinates in one order, under names that match",
                             *misplaced));
  }
  std::vector<double> row(names.size());
  for (auto first = points.values.begin(); first != points.values.end(); first += points.columns) {
    std::ranges::transform(sources, row.begin(), [&](std::size_t j) { return first[std::ptrdiff_t(j)]; });
    std::ranges::copy(row, first);
  }
  points.names = names;
}

void SampleTable::require_range(int scalar_bytes) const {
  const double largest = scalar_bytes == sizeof(double) ? 1e150 : 1e18;
  const auto found = std::ranges::find_if(points.values, [&](double value) { return std::abs(value) > largest; });
  if (found == points.values.end()) return;
  refuse(path,
         fmt::format("it holds {}, and float{} can measure values only up to {}", *found, 8 * scalar_bytes, largest));
}

}  // namespace mixula::io
