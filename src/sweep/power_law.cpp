#include "sweep/power_law.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "model/shuffle.hpp"
#include "model/special.hpp"

namespace mixula::sweeping {
namespace {

constexpr std::size_t draws = 1000;

/// Normal quantiles at even shares, so that each observation's logarithms are taken once and reshuffled.
const std::array<double, draws>& normal_scores() {
  static const auto scores = [] {
    std::array<double, draws> all{};
    for (std::size_t i = 0; i < draws; ++i) {
      const double share = (double(i) + 0.5) / draws;
      all[i] = model::normal_score(share, 1 - share);
    }
    return all;
  }();
  return scores;
}

}  // namespace

Slope fit_power_law(std::span<const Observation> observations) {
  double centre = 0;
  for (const Observation& each : observations) centre += std::log(each.x) / double(observations.size());
  double spread = 0;
  for (const Observation& each : observations) spread += std::pow(std::log(each.x) - centre, 2);

  std::mt19937_64 bits(1);
  std::array<double, draws> scores = normal_scores();
  std::array<double, draws> slopes{};
  double exponent = 0;
  for (const Observation& each : observations) {
    const double weight = (std::log(each.x) - centre) / spread;
    exponent += weight * std::log(each.y(0));
    model::shuffle(scores, bits);
    for (std::size_t i = 0; i < draws; ++i) slopes[i] += weight * std::log(each.y(scores[i]));
  }
  std::ranges::sort(slopes);
  constexpr std::size_t outside = draws / 40;
  return {exponent, std::min(exponent, slopes[outside]), std::max(exponent, slopes[draws - 1 - outside]),
          observations.front().x, observations.back().x};
}

}  // namespace mixula::sweeping
