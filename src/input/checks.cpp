#include "input/checks.hpp"

#include <fmt/format.h>

#include <mixula/random/counter.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mixula {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void require_between(std::string_view key, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value < low || value > high) require(false, key, value, fmt::format("must be from {} to {}", low, high));
}

void require_positive(std::string_view key, double value) {
  require(value > 0 && std::isfinite(value), key, value, "must be positive and finite");
}

void refuse_unknown(std::string_view what, std::string_view name, const std::vector<std::string_view>& known) {
  if (known.empty()) throw InputError(fmt::format("unknown {} '{}'; there are none to set", what, name));
  const auto nearest = *std::ranges::min_element(known, {}, [&](auto other) { return edit_distance(name, other); });
  constexpr std::size_t most_listed = 12;
  const std::string choices =
      known.size() > most_listed ? "`mixula list` shows all" : fmt::format("known: {}", fmt::join(known, ", "));
  throw InputError(fmt::format("unknown {} '{}'; did you mean '{}'? ({})", what, name, nearest, choices));
}

void validate(const ChainOptions& options) {
  require_between("dim", options.dim, 1, max_dim);
  require_between("chains", options.chains, 1, max_chains);
  require_between("first_chain", options.first_chain, 0, max_chains - options.chains);
  require_between("first_step", options.first_step, 0, max_steps);
  require_positive("step_size", options.step_size);
  require(options.step_decay >= 0 && options.step_decay <= 1, "step_decay", options.step_decay,
          "must be from 0 to 1, since with a faster decay the chains stop short of the target");
  require_positive("escape_radius", options.escape_radius);
}

}  // namespace mixula
