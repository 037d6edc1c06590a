#include "metrics/rank_grid.hpp"

#include <algorithm>
#include <cmath>

#include "model/special.hpp"

namespace mixula::metrics {

RankGrid::RankGrid(Index size, double score_spacing) : n(size), spacing(score_spacing) {
  constexpr double outermost_score = 8;
  const auto count = double(n);
  const auto reach = int(outermost_score / spacing);
  for (int i = -reach; i <= reach; ++i) {
    const Index rank = std::min(Index(count * model::normal_cdf(i * spacing)), n - 1);
    if (ranks.empty() || rank > ranks.back()) ranks.push_back(rank);
  }
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto rank = double(ranks[i]);
    scores.push_back(model::normal_score((rank + 0.5) / count, (count - rank - 0.5) / count));
    const Index before = i == 0 ? -1 : ranks[i - 1];
    const Index after = i + 1 == ranks.size() ? n : ranks[i + 1];
    weights.push_back(double(after - before) / (2 * count));
  }
}

}  // namespace mixula::metrics
