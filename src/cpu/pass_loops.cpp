// The build lets the compiler regroup the sums of this file, in an order that is then fixed.
#include "cpu/pass_loops.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "cpu/vectorised.hpp"

namespace mixula::cpu {
namespace {

using backend::Matrix;
using backend::PowerSums;

template <class Pass>
MIXULA_VECTORISED void map_loop(const Pass pass, const Patch patch) {
  if (patch.end_column == 1) {
    for (Index row = patch.first_row; row < patch.end_row; ++row) pass(row, 0);
    return;
  }
  for (Index row = patch.first_row; row < patch.end_row; ++row) {
    for (Index column = patch.first_column; column < patch.end_column; ++column) pass(row, column);
  }
}

/// The root of a squared length, whose loop is vectorised only without the other exponents.
MIXULA_VECTORISED void root_loop(backend::RaiseToPower pass, const Patch patch) {
  pass.exponent = 0.5;
  for (Index row = patch.first_row; row < patch.end_row; ++row) pass(row, 0);
}

template <class Pass>
MIXULA_VECTORISED void sum_loop(const Pass pass, const Patch patch, const Matrix out, Index slot) {
  for (Index row = patch.first_row; row < patch.end_row; ++row) {
    double total = 0;
    for (Index column = patch.first_column; column < patch.end_column; ++column) total += pass(row, column);
    out.set(row, slot, total);
  }
}

/// A pass with an order that is constant, so that its loop has no call to pow, and is vectorised.
template <class Pass, int Order>
struct OfOrder {
  Pass pass;

  MIXULA_HD double operator()(Index row, Index column) const {
    Pass fixed = pass;
    fixed.order = Order;
    return fixed(row, column);
  }
};

/// Too short to repay the start and the end of a vectorised loop.
constexpr Index short_row = 7;

template <class Pass>
MIXULA_VECTORISED void sum_down_columns(const Pass pass, const Patch patch, const Matrix out, Index slot) {
  constexpr Index height = 256;
  for (Index top = patch.first_row; top < patch.end_row; top += height) {
    const Index rows = std::min(height, patch.end_row - top);
    std::array<double, height> totals{};
    for (Index column = patch.first_column; column < patch.end_column; ++column) {
      for (Index i = 0; i < rows; ++i) totals[i] += pass(top + i, column);
    }
    for (Index i = 0; i < rows; ++i) out.set(top + i, slot, totals[i]);
  }
}

/// Compares in the keys' own precision, with several edges at a time.
template <class Key>
MIXULA_VECTORISED void count_loop(const backend::AtMost pass, const Patch patch, const Matrix out, Index slot) {
  using Count = std::conditional_t<std::is_same_v<Key, float>, std::int32_t, std::int64_t>;
  constexpr Index together = 4;
  for (Index row = patch.first_row; row < patch.end_row;) {
    const Index view = row / pass.edges_per_view;
    const Index taken = std::min({together, patch.end_row - row, (view + 1) * pass.edges_per_view - row});
    std::array<Key, together> edges{};
    for (Index k = 0; k < taken; ++k) {
      const auto nearest = Key(pass.edges[row + k]);
      edges[k] =
          nearest > pass.edges[row + k] ? std::nextafter(nearest, -std::numeric_limits<Key>::infinity()) : nearest;
    }
    const Key* keys = pass.keys.row_range(view, 1).as<Key>();
    std::array<Count, together> counts{};
    for (Index i = patch.first_column; i < patch.end_column; ++i) {
      for (Index k = 0; k < together; ++k) counts[k] += keys[i] <= edges[k] ? 1 : 0;
    }
    for (Index k = 0; k < taken; ++k) out.set(row++, slot, double(counts[k]));
  }
}

constexpr Index longest_batch = 256;

/// The pass is linear in a batch, so its values on a batch of ones serve all batches of the view.
MIXULA_VECTORISED void influence_loop(const backend::BatchInfluence pass, const Patch patch, const Matrix out,
                                      Index slot) {
  const Index length = pass.batches.columns;
  std::array<double, longest_batch> ones{};
  ones.fill(1);
  std::array<double, longest_batch> factors{};
  for (Index batch = patch.first_row; batch < patch.end_row;) {
    const Index view = batch / pass.batches_per_row;
    const backend::BatchInfluence on_ones{
        {ones.data(), 1, length}, 1, pass.own.row_range(view, 1), pass.other.row_range(view, 1), pass.order};
    for (Index i = 0; i < length; ++i) factors[i] = on_ones(0, i);
    for (const Index end = std::min(patch.end_row, (view + 1) * pass.batches_per_row); batch < end; ++batch) {
      double total = 0;
      for (Index i = 0; i < length; ++i) total += factors[i] * pass.batches(batch, i);
      out.set(batch, slot, total);
    }
  }
}

constexpr Index merged_points = 64;

/// NeighbourLogs of some points of one group, whose neighbours are merged side by side.
MIXULA_VECTORISED double log_distances(const backend::NeighbourLogs& pass, int half, Index first, Index points) {
  using backend::Nearest;
  std::array<std::array<double, merged_points>, Nearest::count> held{};
  for (auto& line : held) line.fill(Nearest::unreached);
  for (int group = 0; group < backend::Halving::groups; ++group) {
    if (backend::Halving::holds(half, group) == pass.across) continue;
    for (Index rank = 0; rank < Nearest::count; ++rank) {
      const double* found = pass.nearest.row_range(Index{group} * Nearest::width + rank, 1).as<double>() + first;
      for (Index i = 0; i < points; ++i) {
        double rest = found[i];
        for (auto& line : held) {
          const double before = line[i];
          line[i] = std::min(before, rest);
          rest = std::max(before, rest);
        }
      }
    }
  }
  double total = 0;
  for (Index i = 0; i < points; ++i) total += std::log(held.back()[i]);
  return total;
}

/// Along the coordinates of one member after another, where the pass would go down a column.
MIXULA_VECTORISED void group_loop(const backend::GroupMeans pass, const Patch patch, const Matrix out, Index slot) {
  constexpr Index band = 256;
  const Index dim = pass.x.columns;
  for (Index sum = patch.first_row; sum < patch.end_row;) {
    const Index first = sum % dim;
    const Index width = std::min({band, dim - first, patch.end_row - sum});
    const Matrix group = pass.x.row_range(sum / dim * pass.size, pass.size);
    std::array<double, band> totals{};
    for (Index member = patch.first_column; member < patch.end_column; ++member) {
      for (Index j = 0; j < width; ++j) totals[j] += group(member, first + j);
    }
    for (Index j = 0; j < width; ++j) out.set(sum++, slot, totals[j] / double(pass.size));
  }
}

// Each pass goes to the fastest loop that suits it.

template <class Pass>
void sum_pass(const Pass& pass, const Patch& patch, const Matrix& out, Index slot) {
  if constexpr (std::is_same_v<Pass, backend::SquaredDistance> || std::is_same_v<Pass, backend::ComponentAlong>) {
    if (patch.end_column <= short_row) return sum_down_columns(pass, patch, out, slot);
  } else if constexpr (std::is_same_v<Pass, backend::QuarticSquares>) {
    if (pass.x.columns > short_row) return sum_down_columns(pass, patch, out, slot);
  } else if constexpr (std::is_same_v<Pass, backend::PairedTransport>) {
    if (pass.order == 1) return sum_loop(OfOrder<Pass, 1>{pass}, patch, out, slot);
    if (pass.order == 2) return sum_loop(OfOrder<Pass, 2>{pass}, patch, out, slot);
    if (pass.order == 3) return sum_loop(OfOrder<Pass, 3>{pass}, patch, out, slot);
  }
  sum_loop(pass, patch, out, slot);
}

void sum_pass(const backend::GroupMeans& pass, const Patch& patch, const Matrix& out, Index slot) {
  group_loop(pass, patch, out, slot);
}

void sum_pass(const backend::AtMost& pass, const Patch& patch, const Matrix& out, Index slot) {
  if (pass.keys.is_double()) return count_loop<double>(pass, patch, out, slot);
  count_loop<float>(pass, patch, out, slot);
}

void sum_pass(const backend::BatchInfluence& pass, const Patch& patch, const Matrix& out, Index slot) {
  if (pass.batches.columns <= longest_batch) return influence_loop(pass, patch, out, slot);
  sum_loop(pass, patch, out, slot);
}

void sum_pass(const backend::NeighbourLogs& pass, const Patch& patch, const Matrix& out, Index slot) {
  for (auto half = int(patch.first_row); half < patch.end_row; ++half) {
    double total = 0;
    for (Index first = patch.first_column; first < patch.end_column;) {
      const int group = pass.halving.group_of(first);
      const Index end = std::min({first + merged_points, patch.end_column, pass.halving.first_of(group + 1)});
      if (backend::Halving::holds(half, group)) total += log_distances(pass, half, first, end - first);
      first = end;
    }
    out.set(half, slot, total);
  }
}

/// One column after another, with its sums in registers.
MIXULA_VECTORISED void narrow_power_loop(const Matrix x, const Patch patch, const Matrix out, Index slot) {
  for (Index column = patch.first_column; column < patch.end_column; ++column) {
    std::array<double, PowerSums::count> sums{};
    const double origin = x(0, column);
    for (Index row = patch.first_row; row < patch.end_row; ++row) {
      PowerSums::add(x(row, column) - origin, sums[0], sums[1], sums[2], sums[3]);
    }
    for (int k = 0; k < PowerSums::count; ++k) out.set(column * PowerSums::count + k, slot, sums[k]);
  }
}

/// Several rows at a time, since otherwise storing the sums is most of the work.
MIXULA_VECTORISED void wide_power_loop(const Matrix x, const Patch patch, const Matrix out, Index slot) {
  constexpr Index together = 4;
  std::array<std::array<double, power_band>, PowerSums::count> sums{};
  const Index first = patch.first_column;
  const Index width = patch.end_column - first;
  for (Index top = patch.first_row; top < patch.end_row; top += together) {
    // The first row adds nothing, so it stands in for those past the end.
    std::array<Index, together> rows{};
    for (Index i = 0; i < together; ++i) rows[i] = top + i < patch.end_row ? top + i : 0;
    for (Index j = 0; j < width; ++j) {
      for (const Index row : rows) {
        PowerSums::add(x(row, first + j) - x(0, first + j), sums[0][j], sums[1][j], sums[2][j], sums[3][j]);
      }
    }
  }
  for (Index j = 0; j < width; ++j) {
    for (int k = 0; k < PowerSums::count; ++k) out.set((first + j) * PowerSums::count + k, slot, sums[k][j]);
  }
}

}  // namespace

// What a pass reads across the rows of a matrix must stay in the cache until its neighbours are read too.
PatchShape shape_for(const backend::MapPass& pass, Index columns) {
  if (std::holds_alternative<backend::TransposeColumns>(pass)) return {32, 256};
  if (std::holds_alternative<backend::TransposeAndShift>(pass)) return {1024, 8};
  return usual_shape(columns);
}

PatchShape shape_for(const backend::RowSumPass& pass, Index columns) {
  if (std::holds_alternative<backend::QuarticSquares>(pass)) return {32, 512};
  PatchShape shape = usual_shape(columns);
  if (const auto* counting = std::get_if<backend::AtMost>(&pass))
    shape.height = std::max(shape.height, counting->edges_per_view);
  return shape;
}

void map_patch(const backend::MapPass& any_pass, const Patch& patch) {
  const auto* power = std::get_if<backend::RaiseToPower>(&any_pass);
  if (power != nullptr && power->exponent == 0.5 && patch.end_column == 1) return root_loop(*power, patch);
  std::visit([&](const auto& pass) { map_loop(pass, patch); }, any_pass);
}

void sum_patch(const backend::RowSumPass& any_pass, const Patch& patch, const Matrix& out, Index slot) {
  std::visit([&](const auto& pass) { sum_pass(pass, patch, out, slot); }, any_pass);
}

void sum_powers_of_patch(const Matrix& x, const Patch& patch, const Matrix& out, Index slot) {
  if (x.columns <= short_row) return narrow_power_loop(x, patch, out, slot);
  wide_power_loop(x, patch, out, slot);
}

}  // namespace mixula::cpu
