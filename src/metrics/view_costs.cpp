#include "metrics/view_costs.hpp"

#include "input/checks.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;

namespace {

struct Weighed {
  Spread points;
  Matrix weights;
};

}  // namespace

backend::RowSumPass transport_between(const Matrix& a, const Matrix& b, double order) {
  if (a.columns == b.columns && order == 2) return backend::SquaredGap{a, b};
  return a.columns >= b.columns ? backend::SortedTransport{a, b, order} : backend::SortedTransport{b, a, order};
}

std::vector<double> view_costs(const Context& context, const Side& first_side, const Side& second_side,
                               const Views& views, double order) {
  const Weighed a{first_side.given_points(), first_side.given.weights};
  const Weighed b{second_side.given_points(), second_side.given.weights};
  // A rank and a number share one double.
  constexpr Index most_weighted_rows = 90'000'000;
  require(std::max(a.weights.rows, b.weights.rows) <= most_weighted_rows, "weights",
          std::max(a.weights.rows, b.weights.rows),
          fmt::format("at most {} rows can have weights", most_weighted_rows));
  backend::Device& device = context.device;
  const int bytes = a.points.scalar_bytes;
  const Index longer = std::max(a.points.rows, b.points.rows);
  const Index bytes_per_view = (3 * bytes + 24) * longer + views.room_for(1, a.points.own).bytes();
  const Index at_once = std::clamp<Index>(workspace_bytes(context.states) / bytes_per_view, 1, views.count);
  std::vector<double> costs;
  for (Index first = 0; first < views.count; first += at_once) {
    const Index count = std::min(at_once, views.count - first);
    const auto [a_keys, a_order, b_keys, b_order, spare, room, out] = context.workspace.carve(
        extents(count, a.points.rows, bytes), extents(count, a.weights.rows), extents(count, b.points.rows, bytes),
        extents(count, b.weights.rows), extents(count, longer), views.room_for(count, a.points.own), extents(count));
    if (views.prepare) views.prepare(first, room, out.as<double>());
    const auto sorted = [&, &spare = spare, &room = room](const Weighed& sample, const Matrix& keys,
                                                          const Matrix& numbers) {
      views.write_all(device, sample.points, first, room, keys, spare.as<double>());
      const bool is_weighted = sample.weights.rows > 0;
      if (is_weighted) device.map(count, keys.columns, backend::CopyColumns{keys, 0, numbers});
      device.sort_rows(keys, spare.data);
      if (is_weighted) {
        device.map_cloud(count, keys.columns, backend::RankAndNumber{numbers, keys, numbers});
        device.sort_rows(numbers, spare.data);
      }
      return backend::WeightedKeys{keys, numbers, sample.weights.as<double>()};
    };
    const backend::WeightedKeys own = sorted(a, a_keys, a_order);
    const backend::WeightedKeys other = sorted(b, b_keys, b_order);
    const bool is_weighted = own.shares != nullptr || other.shares != nullptr;
    if (is_weighted) {
      device.map_cloud(count, 1, backend::WeightedTransport{own, other, order, out.as<double>()});
    } else {
      device.sum_rows(count, longer, transport_between(a_keys, b_keys, order), out);
    }
    for (const double cost : download(device, out)) costs.push_back(is_weighted ? cost : cost / double(longer));
  }
  return costs;
}

}  // namespace mixula::metrics
