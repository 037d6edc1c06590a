#include "input/checks.hpp"

#include <fmt/format.h>

#include <mixula/random/counter.hpp>

#include <cmath>

#include "input/nearest.hpp"

namespace mixula {

void require_between(std::string_view key, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value < low || value > high) require(false, key, value, fmt::format("must be from {} to {}", low, high));
}

void require_positive(std::string_view key, double value) {
  require(value > 0 && std::isfinite(value), key, value, "must be positive and finite");
}

void refuse_unknown(std::string_view what, std::string_view name, const std::vector<std::string_view>& known) {
  if (known.empty()) throw InputError(fmt::format("unknown {} '{}'; there are none to set", what, name));
  constexpr std::size_t most_listed = 12;
  const std::string choices =
      known.size() > most_listed ? "`mixula list` shows all" : fmt::format("known: {}", fmt::join(known, ", "));
  throw InputError(fmt::format("unknown {} '{}'; did you mean '{}'? ({})", what, name, nearest(name, known), choices));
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
