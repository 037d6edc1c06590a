#include "io/sample_rows.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

namespace mixula::io {
namespace {

using RowsByChain = std::vector<std::vector<std::int64_t>>;

/// The last, since posterior's .draw, which follows .iteration, is the one that is always filled in.
const Labels* labels_for(Role role, const Table& table, const std::vector<Role>& roles) {
  const auto found = std::find(roles.rbegin(), roles.rend(), role);
  return found == roles.rend() ? nullptr : &table.labels[roles.rend() - found - 1];
}

/// Without a column of chains, a new one starts where the count of draws starts again.
RowsByChain rows_by_chain(const Table& table, const Labels* chain, const Labels* draw, const Labels* warm_up) {
  RowsByChain chains;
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
      chains[current].push_back(row);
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
  if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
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
  const RowsByChain chains = rows_by_chain(table, chain, draw, warm_up);
  if (chains.empty()) throw InputError("it has warm-up rows but no draws");
  std::vector<std::int64_t> order;
  table.part_rows.clear();
  for (const std::vector<std::int64_t>& rows : chains) {
    if (draw != nullptr) require_one_row_a_draw(rows, chain, *draw);
    order.append_range(rows);
    table.part_rows.push_back(std::ssize(rows));
  }
  for (std::size_t j = roles.size(); j-- > 0;) {
    if (roles[j] != Role::weight && roles[j] != Role::log_weight)
      table.labels.erase(table.labels.begin() + std::ptrdiff_t(j));
  }
  table.lost_warm_up |= std::ssize(order) < table.rows;
  keep_rows(table, order);
}

}  // namespace mixula::io
