// Sums whose order follows the data's extents alone. CUB's device-wide reductions order theirs by the card.
#include <mixula/kernels/team_sums.cuh>

#include <algorithm>
#include <bit>

#include "grid.cuh"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::ceil_div;
using backend::extents;
using backend::Matrix;
using backend::PowerSums;
using kernels::warp_size;

/// Columns that one team adds up.
constexpr Index piece = 1024;

/// A team of 2^log2_lanes lanes adds up one piece of one row.
template <class Pass>
__global__ void __launch_bounds__(block_size)
    sum_pieces_kernel(Index rows, Index columns, Index pieces, int log2_lanes, Pass pass, Matrix out) {
  const int lanes = 1 << log2_lanes;
  const Index team = thread_number() >> log2_lanes;
  const int lane = int(threadIdx.x) & (lanes - 1);
  const Index row = pieces == 1 ? team : team / pieces;
  const Index first = (team - row * pieces) * piece;
  const int length = row < rows ? int(::min(columns - first, piece)) : 0;
  double share = 0;
#pragma unroll 4
  for (int i = lane; i < length; i += lanes) share += pass(row, first + i);
  const double total = kernels::butterfly<false>(share, lanes);
  if (lane == 0 && row < rows) out.set(0, team, total);
}

/// Neighbouring threads take neighbouring entries, and each then skips `slices` rows at a time.
__global__ void __launch_bounds__(block_size) sum_powers_kernel(Matrix x, Index slices, double* partials) {
  const Index slice = thread_number() / x.columns;
  const Index column = thread_number() % x.columns;
  if (slice >= slices) return;
  const double origin = x(0, column);
  double sums[PowerSums::count] = {};
  for (Index row = slice; row < x.rows; row += slices) {
    PowerSums::add(x(row, column) - origin, sums[0], sums[1], sums[2], sums[3]);
  }
  MIXULA_UNROLL
  for (int k = 0; k < PowerSums::count; ++k) partials[(column * PowerSums::count + k) * slices + slice] = sums[k];
}

template <class Pass>
void sum_pieces(Index rows, Index columns, const Pass& pass, const Matrix& out, cudaStream_t stream) {
  constexpr Index columns_each = 8;
  const Index pieces = ceil_div(columns, piece);
  const int log2_lanes = std::bit_width(unsigned(std::clamp<Index>(columns / columns_each, 1, warp_size))) - 1;
  launch(sum_pieces_kernel<Pass>, "launching sum_pieces_kernel", rows * pieces << log2_lanes, stream, rows, columns,
         pieces, log2_lanes, pass, out);
}

/// Adds up each row of `partials`, passing shorter and shorter rows between it and `spare`.
void finish(Matrix partials, Matrix spare, const Matrix& out, cudaStream_t stream) {
  while (partials.columns > piece) {
    spare.columns = ceil_div(partials.columns, piece);
    sum_pieces(partials.rows, partials.columns, backend::Entries{partials}, spare, stream);
    std::swap(partials, spare);
  }
  sum_pieces(partials.rows, partials.columns, backend::Entries{partials}, out, stream);
}

std::array<Matrix, 2> carve_partials(backend::Workspace& workspace, Index rows, Index columns) {
  return workspace.carve(extents(rows, columns), extents(rows, columns > piece ? ceil_div(columns, piece) : 0));
}

}  // namespace

void sum_rows(Index rows, Index columns, const backend::RowSumPass& any_pass, const Matrix& out,
              backend::Workspace& workspace, cudaStream_t stream) {
  const auto sum_into = [&](const Matrix& to) {
    std::visit([&](const auto& pass) { sum_pieces(rows, columns, pass, to, stream); }, any_pass);
  };
  if (columns <= piece) return sum_into(out);
  const auto [partials, spare] = carve_partials(workspace, rows, ceil_div(columns, piece));
  sum_into(partials);
  finish(partials, spare, out, stream);
}

void sum_powers(const Matrix& x, double* out, backend::Workspace& workspace, cudaStream_t stream) {
  constexpr Index threads_wanted = Index{1} << 17;
  constexpr Index least_rows_each = 16;
  const Index slices = std::min(ceil_div(x.rows, least_rows_each), ceil_div(threads_wanted, x.columns));
  const auto [partials, spare] = carve_partials(workspace, x.columns * PowerSums::count, slices);
  launch(sum_powers_kernel, "launching sum_powers_kernel", slices * x.columns, stream, x, slices,
         partials.as<double>());
  finish(partials, spare, {out, partials.rows}, stream);
}

}  // namespace mixula::gpu
