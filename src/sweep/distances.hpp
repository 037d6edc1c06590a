// How the estimate of each distance behaves near its floor.
#pragma once

#include <string>
#include <string_view>

namespace mixula::sweeping {

enum class Noise {
  centred,     ///< Debiased, and like a squared distance: the floor falls as 1/chains, and the bias grows as eta^2.
  in_squares,  ///< A root mean square, whose square gains the noise's. The floor falls as 1/sqrt(chains).
  positive,    ///< Falls likewise, and reads high near the floor by no simple rule.
};

struct Distance {
  std::string_view name;
  Noise noise;

  /// The floor falls as chains^-(order/2), and ULA's bias grows as eta^order.
  [[nodiscard]] double order() const { return noise == Noise::centred ? 2 : 1; }
};

/// Null for a metric that is no distance.
[[nodiscard]] const Distance* find_distance(std::string_view metric);
void require_distance(std::string_view key, const std::string& metric);

/// Whether the metric is one number that depends on the present states alone.
[[nodiscard]] bool shows_settling(const std::string& metric);

}  // namespace mixula::sweeping
