#include "metrics/views.hpp"

#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "metrics/context.hpp"
#include "model/draws.hpp"

namespace mixula::metrics {
namespace {

using backend::Device;
using backend::Matrix;

constexpr Index kept_bytes_of_a_bound = 16'000'000;

/// At least four blocks, whose spread gives the error. In many dimensions random directions are orthogonal enough.
Index block_for(const Matrix& directions) {
  if (directions.columns > 1024 || directions.size() > Index{1} << 22) return 1;
  return std::clamp<Index>(directions.rows / 4, 1, std::min<Index>(directions.columns, 256));
}

void orthogonalise(std::span<double> rows, Index dim, Index block) {
  for (Index i = 0; i < std::ssize(rows) / dim; ++i) {
    const std::span<double> row = rows.subspan(i * dim, dim);
    for (Index earlier = i - i % block; earlier < i; ++earlier) {
      const std::span<double> other = rows.subspan(earlier * dim, dim);
      const double along = std::inner_product(row.begin(), row.end(), other.begin(), 0.0);
      for (Index j = 0; j < dim; ++j) row[j] -= along * other[j];
    }
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (double& entry : row) entry /= length;
  }
}

}  // namespace

std::vector<Turn> Turn::all(const ranks::Group& group, Index total, Index at_once) {
  const Index each = std::clamp<Index>(at_once, 1, backend::ceil_div(total, group.size()));
  std::vector<Turn> turns;
  for (Index start = 0; start < total; start += each * group.size()) turns.push_back({group, start, each, total});
  return turns;
}

void Views::prepare_turn(const Turn& turn, int rank, const Matrix& room, double* spare) const {
  if (prepare && turn.count_of(rank) > 0) prepare(turn.first_of(rank), room.row_range(0, turn.count_of(rank)), spare);
}

void Views::write_turn(Device& device, const ranks::Spread& points, const Turn& turn, const Matrix& room,
                       const Matrix& keys, double* spare) const {
  const auto write_for = [&](int rank) {
    const Matrix own{keys.data, turn.count_of(rank), points.own.rows, keys.scalar_bytes};
    if (own.rows > 0) write(points.own, turn.first_of(rank), room.row_range(0, own.rows), own, spare);
    return own;
  };
  const ranks::Group& group = turn.group;
  if (!points.is_split()) return static_cast<void>(write_for(group.rank()));
  std::vector<std::string> for_each(group.size());
  for (int later = 1; later <= group.size(); ++later) {
    const int rank = (group.rank() + later) % group.size();
    prepare_turn(turn, rank, room, spare);
    for_each[rank] = ranks::bytes_of(device, write_for(rank));
  }
  ranks::upload_side_by_side(device, group.exchange(for_each), keys.row_range(0, turn.count()));
}

Views coordinates(Device& device, Index count) {
  return {.count = count,
          .kept_bytes = kept_bytes_of_a_bound,
          .write = [&device](const Matrix& points, Index first, const Matrix& /*room*/, const Matrix& keys,
                             double* /*spare*/) {
            device.map(keys.rows, keys.columns, backend::TransposeColumns{points, first, keys});
          }};
}

Views values_of(Device& device, std::function<void(const Matrix&, double*)> write) {
  return {.kept_bytes = kept_bytes_of_a_bound,
          .write = [&device, write = std::move(write)](const Matrix& points, Index /*first*/, const Matrix& /*room*/,
                                                       const Matrix& keys, double* spare) {
            write(points, spare);
            device.map(1, points.rows, backend::CopyColumns{{spare, 1, points.rows}, 0, keys});
          }};
}

Views radii(Device& device, const double* centre) {
  return values_of(device, [&device, centre](const Matrix& points, double* out) {
    const Matrix values{out, points.rows};
    device.sum_rows(points.rows, points.columns, backend::SquaredDistance{points, centre}, values);
    device.map(points.rows, 1, backend::RaiseToPower{values, 0, 0.5, values});
  });
}

Views projections(Device& device, const double* centre, const Matrix& directions) {
  return {.count = directions.rows,
          .write = [&device, centre, directions](const Matrix& points, Index first, const Matrix& /*room*/,
                                                 const Matrix& keys, double* /*spare*/) {
            device.project(points, centre, directions.row_range(first, keys.rows), keys);
          }};
}

Views random_directions(Device& device, const double* centre, const Matrix& directions, Seed seed) {
  Views views{.count = directions.rows, .block = block_for(directions), .kept_bytes = kept_bytes};
  if (views.block == 1) {
    views.prepare = [&device, seed](Index first, const Matrix& room, double* spare) {
      model::draw_directions(device, seed, first, room, spare);
    };
    views.write = [&device, centre](const Matrix& points, Index /*first*/, const Matrix& room, const Matrix& keys,
                                    double* /*spare*/) { device.project(points, centre, room, keys); };
    return views;
  }
  const auto held = std::make_shared<const backend::OwnedMatrix>(device, directions);
  device.fill_normal(held->view(), seed, Purpose::directions, 0);
  std::vector<double> rows = download(device, held->view());
  orthogonalise(rows, directions.columns, views.block);
  upload(device, rows, held->view());
  views.write = [held, write = projections(device, centre, held->view()).write](auto... arguments) {
    write(arguments...);
  };
  return views;
}

}  // namespace mixula::metrics
