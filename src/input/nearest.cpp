#include "input/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace mixula {
namespace {

std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j]));
      diagonal = std::exchange(costs[j + 1], std::min({diagonal + (same ? 0 : 1), costs[j + 1] + 1, costs[j] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string_view nearest(std::string_view name, const std::vector<std::string_view>& known) {
  constexpr std::size_t compared = 64;
  return *std::ranges::min_element(known, {}, [&](std::string_view other) {
    return edits_between(name.substr(0, compared), other.substr(0, compared));
  });
}

}  // namespace mixula
