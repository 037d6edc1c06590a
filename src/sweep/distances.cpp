#include "sweep/distances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "input/checks.hpp"

namespace mixula::sweeping {
namespace {

constexpr std::array distances{
    Distance{"kl", Noise::centred},
    Distance{"kl_gaussian", Noise::centred},
    Distance{"kl_projected", Noise::centred},
    Distance{"renyi2", Noise::centred},
    Distance{"chi2", Noise::centred},
    Distance{"fisher", Noise::centred},
    Distance{"ksd", Noise::centred},
    Distance{"mmd", Noise::centred},
    Distance{"energy_distance", Noise::centred},
    Distance{"w2", Noise::in_squares},
    Distance{"w2_radial", Noise::in_squares},
    Distance{"sliced_w2", Noise::in_squares},
    Distance{"bures", Noise::in_squares},
    Distance{"max_sliced_w2", Noise::in_squares},
    Distance{"tv", Noise::positive},
    Distance{"w1", Noise::positive},
    Distance{"w_beta", Noise::positive},
};

}  // namespace

const Distance* find_distance(std::string_view metric) {
  const auto* found = std::ranges::find(distances, metric, &Distance::name);
  return found == distances.end() ? nullptr : found;
}

void require_distance(std::string_view key, const std::string& metric) {
  std::vector<std::string_view> names(distances.size());
  std::ranges::transform(distances, names.begin(), &Distance::name);
  require(find_distance(metric) != nullptr, key, metric, fmt::format("must be one of {}", fmt::join(names, ", ")));
}

bool shows_settling(const std::string& metric) {
  return metric == "r2" || metric == "energy" || find_distance(metric) != nullptr;
}

}  // namespace mixula::sweeping
