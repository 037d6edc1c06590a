#pragma once

#include <cstdint>
#include <optional>

namespace mixula {

/// What stepping needs besides a potential and a scheme.
struct ChainOptions {
  std::int64_t dim = 0;
  std::int64_t chains = 0;
  double step_size = 0;
  double step_decay = 0;  ///< eta_k = step_size (k + 1)^-step_decay
  double escape_radius = 1e15;
  std::uint64_t seed = 0;
  std::int64_t first_chain = 0;  ///< The number of the first row, which selects its noise.
  std::int64_t first_step = 0;
};

/// A chain has diverged, for good, from the first step at which it is not finite or lies beyond the escape radius.
struct Divergence {
  std::int64_t count = 0;
  std::optional<std::int64_t> first_step{};
};

}  // namespace mixula
