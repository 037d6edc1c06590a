#include "io/sample_rows.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string>
#include <utility>

namespace mixula::io {
namespace {

/// A chain's rows as stretches of the table. The usual chain has one.
struct Chain {
  std::vector<std::pair<std::int64_t, std::int64_t>> stretches{};
  std::int64_t size = 0;
  bool counts_up = true;  ///< Each draw has a higher number than the one before.

  void add(std::int64_t row, const Labels* draw) {
    if (size > 0 && draw != nullptr) counts_up &= draw->values[row] > draw->values[stretches.back().second - 1];
    if (size == 0 || stretches.back().second != row) stretches.emplace_back(row, row);
    ++stretches.back().second;
    ++size;
  }

  [[nodiscard]] std::vector<std::int64_t> rows() const {
    std::vector<std::int64_t> all;
    for (const auto& [first, end] : stretches) all.append_range(std::views::iota(first, end));
    return all;
  }
};

const Labels* labels_for(Role role, const Table& table, const std::vector<Role>& roles) {
  const auto found = std::ranges::find(roles, role);
  return found == roles.end() ? nullptr : &table.labels[found - roles.begin()];
}

/// Without a column of chains, a new one starts where the count of draws starts again.
std::vector<Chain> chains_in(const Table& table, const Labels* chain, const Labels* draw, const Labels* warm_up) {
  std::vector<Chain> chains;
  std::int64_t row = 0;
  for (const std::int64_t size : table.part_rows) {
    std::map<std::string, std::size_t> known;
    std::size_t current = 0;
    for (std::int64_t last = -1, end = row + size; row < end; ++row) {
      if (warm_up != nullptr && std::abs(warm_up->values[row]) > 0) continue;
      if (chain != nullptr && (last < 0 || chain->values[row] != chain->values[last])) {
        current = known.try_emplace(chain->text(row), chains.size()).first->second;
      } else if (last < 0 || (chain == nullptr && draw != nullptr && draw->values[row] < draw->values[last])) {
        current = chains.size();
      }
      if (current == chains.size()) chains.emplace_back();
      chains[current].add(row, draw);
      last = row;
    }
  }
  return chains;
}

void require_one_row_a_draw(const std::vector<std::int64_t>& rows, const Labels* chain, const Labels& draw) {
  std::vector<double> numbers;
  for (const std::int64_t row : rows) {
    if (!std::isnan(draw.values[row])) numbers.push_back(draw.values[row]);
  }
  std::ranges::sort(numbers);
  const auto repeated = std::ranges::adjacent_find(numbers);
  if (repeated == numbers.end()) return;
  throw InputError(
      fmt::format("draw {}{} repeats, as in a long table; pivot it to a row for each draw and a column for each "
                  "coordinate, or give "
                  "each chain a number of its own in a column 'chain'",
                  *repeated, chain != nullptr ? " of chain " + chain->text(rows.front()) : ""));
}

}  // namespace

void keep_rows(Table& table, const std::vector<std::int64_t>& rows) {
  const bool is_in_order = std::ranges::is_sorted(rows);
  if (is_in_order && std::ssize(rows) == table.rows) return;
  if (!is_in_order) require_room_for_table(std::ssize(rows), table.columns);
  const auto keep = [&](std::vector<double>& values, std::int64_t width) {
    const std::vector<double> copy = is_in_order ? std::vector<double>() : values;
    const double* from = is_in_order ? values.data() : copy.data();
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      if (rows[i] != i) std::copy_n(from + rows[i] * width, width, &values[i * width]);
    }
    values.resize(rows.size() * width);
  };
  keep(table.values, table.columns);
  for (Labels& labels : table.labels) {
    keep(labels.values, 1);
    labels.words.clear();
  }
  table.rows = std::ssize(rows);
}

void arrange_by_chain(Table& table, const std::vector<Role>& roles) {
  const Labels* chain = labels_for(Role::chain, table, roles);
  const Labels* draw = labels_for(Role::draw, table, roles);
  const Labels* warm_up = labels_for(Role::warm_up, table, roles);
  if (chain == nullptr && draw == nullptr && warm_up == nullptr) return;
  if (warm_up != nullptr && !warm_up->words.empty()) {
    throw InputError(
        "its column of warm-up marks holds words; write 1 or TRUE for the warm-up, and 0 or FALSE for draws");
  }
  const std::vector<Chain> chains = chains_in(table, chain, draw, warm_up);
  if (chains.empty()) throw InputError("it has warm-up rows but no draws");
  table.part_rows.clear();
  std::int64_t in_place = 0;
  for (const Chain& each : chains) {
    if (draw != nullptr && !each.counts_up) require_one_row_a_draw(each.rows(), chain, *draw);
    table.part_rows.push_back(each.size);
    if (each.stretches.front() == std::pair(in_place, in_place + each.size)) in_place += each.size;
  }
  for (std::size_t j = roles.size(); j-- > 0;) {
    if (roles[j] != Role::weight && roles[j] != Role::log_weight)
      table.labels.erase(table.labels.begin() + std::ptrdiff_t(j));
  }
  if (in_place == table.rows) return;
  std::vector<std::int64_t> order;
  for (const Chain& each : chains) order.append_range(each.rows());
  table.lost_warm_up |= std::ssize(order) < table.rows;
  keep_rows(table, order);
}

}  // namespace mixula::io
