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

backend::WeightedKeys sorted(backend::Device& device, const Matrix& weights, const Matrix& keys, const Matrix& room,
                             const Matrix& spare) {
  const Matrix numbers = room.row_range(0, keys.rows);
  const bool is_weighted = weights.rows > 0;
  if (is_weighted) device.map(keys.rows, keys.columns, backend::CopyColumns{keys, 0, numbers});
  device.sort_rows(keys, spare.data);
  if (is_weighted) {
    device.map_cloud(keys.rows, keys.columns, backend::RankAndNumber{numbers, keys, numbers});
    device.sort_rows(numbers, spare.data);
  }
  return {keys, numbers, weights.as<double>()};
}

std::vector<double> costs_between(backend::Device& device, const backend::WeightedKeys& a,
                                  const backend::WeightedKeys& b, double order, const Matrix& out) {
  if (a.shares != nullptr || b.shares != nullptr) {
    device.map_cloud(out.rows, 1, backend::WeightedTransport{a, b, order, out.as<double>()});
    return download(device, out);
  }
  const Index longer = std::max(a.sorted.columns, b.sorted.columns);
  device.sum_rows(out.rows, longer, transport_between(a.sorted, b.sorted, order), out);
  std::vector<double> costs = download(device, out);
  for (double& cost : costs) cost /= double(longer);
  return costs;
}

}  // namespace

backend::RowSumPass transport_between(const Matrix& a, const Matrix& b, double order) {
  if (a.columns == b.columns) return backend::PairedTransport{a, b, order};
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
  std::vector<double> costs;
  for (const Turn& turn : Turn::all(a.points.group, views.count, workspace_bytes(context.states) / bytes_per_view)) {
    const Index most = turn.most();
    const Index count = turn.count();
    const auto [a_keys, a_order, b_keys, b_order, spare, room, out] = context.workspace.carve(
        extents(most, a.points.rows, bytes), extents(most, a.weights.rows), extents(most, b.points.rows, bytes),
        extents(most, b.weights.rows), extents(most, longer), views.room_for(most, a.points.own), extents(most));
    views.prepare_turn(turn, turn.group.rank(), room, out.as<double>());
    views.write_turn(device, a.points, turn, room, a_keys, spare.as<double>());
    views.write_turn(device, b.points, turn, room, b_keys, spare.as<double>());
    std::vector<double> own;
    if (count > 0) {
      own = costs_between(device, sorted(device, a.weights, a_keys.row_range(0, count), a_order, spare),
                          sorted(device, b.weights, b_keys.row_range(0, count), b_order, spare), order,
                          out.row_range(0, count));
    }
    costs.append_range(turn.group.joined(own));
  }
  return costs;
}

}  // namespace mixula::metrics
