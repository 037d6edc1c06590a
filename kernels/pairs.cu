// Pair passes. How the rows of b are cut up follows the extents alone, so every card adds in the same order.
#include <algorithm>

#include "primitives.hpp"
#include "slab.cuh"

namespace mixula::gpu {
namespace {

using backend::ceil_div;
using backend::Matrix;
using kernels::warp_size;

constexpr int own_each = 2;
constexpr int others_each = 8;
constexpr int tile_own = warp_size * own_each;
constexpr int tile_others = warps * others_each;

template <class Real, class Geometry>
using TileSums = Real[others_each][own_each][Geometry::sums];

/// Adds the first `columns` of both slabs to this thread's pairs.
template <class Real, class Geometry>
__device__ void add_slabs(TileSums<Real, Geometry>& sums, const Slab<Real, tile_own>& own,
                          const Slab<Real, tile_others>& others, int columns) {
  constexpr int step = Geometry::columns_per_coordinate;
  const int lane = int(threadIdx.x) % warp_size;
  const int first_other = int(threadIdx.x) / warp_size * others_each;
#pragma unroll 1
  for (int column = 0; column < columns; column += block_coordinates) {
    kernels::Quad<Real> xs[own_each];
    MIXULA_UNROLL
    for (int c = 0; c < own_each; ++c) xs[c] = own.quad(c * warp_size + lane, column);
    MIXULA_UNROLL
    for (int r = 0; r < others_each; ++r) {
      const kernels::Quad<Real> ys = others.quad(first_other + r, column);
      MIXULA_UNROLL
      for (int k = 0; k < own_each * block_coordinates; k += step) {
        const int c = k / block_coordinates;
        Real x[step];
        Real y[step];
        MIXULA_UNROLL
        for (int part = 0; part < step; ++part) {
          x[part] = xs[c].at[k % block_coordinates + part];
          y[part] = ys.at[k % block_coordinates + part];
        }
        Geometry::add(sums[r][c], x, y);
      }
    }
  }
}

/// Gives each of the tile's rows to one thread, which merges what each warp holds for it, in the warps' order.
template <class Real, class Pass>
__device__ void merge_warps(const Real (&held)[own_each][Pass::width], double (&total)[Pass::width]) {
  __shared__ Real handed[Pass::width][tile_own];
#pragma unroll 1
  for (int warp = 0; warp < warps; ++warp) {
    if (threadIdx.x / warp_size == warp) {
      MIXULA_UNROLL
      for (int c = 0; c < own_each; ++c) {
        MIXULA_UNROLL
        for (int slot = 0; slot < Pass::width; ++slot)
          handed[slot][c * warp_size + threadIdx.x % warp_size] = held[c][slot];
      }
    }
    __syncthreads();
    if (threadIdx.x < tile_own) {
      double part[Pass::width];
      MIXULA_UNROLL
      for (int slot = 0; slot < Pass::width; ++slot) part[slot] = handed[slot][threadIdx.x];
      Pass::merge(total, part);
    }
    __syncthreads();
  }
}

/// A block takes a tile of rows of a, and one piece of b. Lanes differ in their rows of a, and warps in those of b.
template <class Real, class Pass>
__global__ void __launch_bounds__(block_size)
    pairs_kernel(Matrix a, Matrix b, Pass pass, Index pieces, Index piece_rows, double* partials) {
  using Geometry = typename Pass::Geometry;
  __shared__ Slab<Real, tile_own> own;
  __shared__ Slab<Real, tile_others> others;
  __shared__ Real marks[tile_others];
  const Index first_own = blockIdx.x / pieces * tile_own;
  const Index piece = blockIdx.x % pieces;
  const Index end = ::min(b.rows, (piece + 1) * piece_rows);
  const int lane = int(threadIdx.x) % warp_size;
  const int first_other = int(threadIdx.x) / warp_size * others_each;

  double total[Pass::width];
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) total[slot] = Pass::empty(slot);
  for (Index top = piece * piece_rows; top < end;) {
    Real held[own_each][Pass::width];
    MIXULA_UNROLL
    for (int k = 0; k < own_each * Pass::width; ++k)
      held[k / Pass::width][k % Pass::width] = Real(Pass::empty(k % Pass::width));
    for (const Index run_end = ::min(end, top + Pass::run * warps); top < run_end; top += tile_others) {
      TileSums<Real, Geometry> sums = {};
      for (Index column = 0; column < a.columns; column += warp_size) {
        __syncthreads();
        if (a.columns > warp_size || top == piece * piece_rows) own.load(a, first_own, column, nullptr);
        others.load(b, top, column, nullptr);
        if (column == 0 && threadIdx.x < ::min(Index{tile_others}, end - top)) {
          marks[threadIdx.x] = Real(pass.mark(top + threadIdx.x));
        }
        __syncthreads();
        if (top + first_other < end) {
          add_slabs<Real, Geometry>(sums, own, others, int(::min(Index{warp_size}, a.columns - column)));
        }
      }
      const Real lag = Real(first_own + lane - top - first_other);
      MIXULA_UNROLL
      for (int r = 0; r < others_each; ++r) {
        if (top + first_other + r >= end) break;
        MIXULA_UNROLL
        for (int c = 0; c < own_each; ++c) {
          pass.add(held[c], backend::Pair<Real>{sums[r][c], marks[first_other + r], lag + Real(c * warp_size - r)});
        }
      }
    }
    merge_warps<Real, Pass>(held, total);
  }

  if (threadIdx.x >= tile_own || first_own + threadIdx.x >= a.rows) return;
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) {
    partials[(piece * Pass::width + slot) * a.rows + first_own + threadIdx.x] = total[slot];
  }
}

template <class Pass>
__global__ void __launch_bounds__(block_size)
    merge_pieces_kernel(Pass pass, const double* partials, Index rows, Index pieces, Matrix out) {
  const Index row = thread_number();
  if (row >= rows) return;
  double total[Pass::width];
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) total[slot] = Pass::empty(slot);
#pragma unroll 1
  for (Index piece = 0; piece < pieces; ++piece) {
    double part[Pass::width];
    MIXULA_UNROLL
    for (int slot = 0; slot < Pass::width; ++slot) part[slot] = partials[(piece * Pass::width + slot) * rows + row];
    Pass::merge(total, part);
  }
  pass.finish(total);
  MIXULA_UNROLL
  for (int slot = 0; slot < Pass::width; ++slot) out.as<double>()[slot * out.columns + row] = total[slot];
}

}  // namespace

void reduce_pairs(const Matrix& a, const Matrix& b, const backend::PairPass& any_pass, const Matrix& out,
                  backend::Workspace& workspace, cudaStream_t stream) {
  constexpr Index blocks_wanted = 1024;
  constexpr Index least_tiles_each = 4;
  const Index tiles = ceil_div(a.rows, tile_own);
  const Index tiles_each = ceil_div(ceil_div(b.rows, tile_others), ceil_div(blocks_wanted, tiles));
  const Index piece_rows = std::max(least_tiles_each, tiles_each) * tile_others;
  const Index pieces = ceil_div(b.rows, piece_rows);
  std::visit(
      [&]<class Pass>(const Pass& pass) {
        double* partials = workspace.carve(backend::extents(pieces * Pass::width, a.rows))[0].template as<double>();
        launch(a.is_double() ? pairs_kernel<double, Pass> : pairs_kernel<float, Pass>, "launching pairs_kernel",
               tiles * pieces * block_size, stream, a, b, pass, pieces, piece_rows, partials);
        launch(merge_pieces_kernel<Pass>, "launching merge_pieces_kernel", a.rows, stream, pass, partials, a.rows,
               pieces, out);
      },
      any_pass);
}

}  // namespace mixula::gpu
