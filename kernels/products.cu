// Sums of products of columns, in slices of rows that follow the extents alone.
#include <algorithm>

#include "primitives.hpp"
#include "slab.cuh"

namespace mixula::gpu {
namespace {

using backend::ceil_div;
using backend::Centred;
using backend::Matrix;
using kernels::warp_size;

/// Rows whose products are added up before they go into doubles.
template <class Real>
constexpr int slab_rows = 256 / sizeof(Real);
constexpr int slabs_across = 2;
constexpr int tile_columns = slabs_across * warp_size;
constexpr int columns_each = tile_columns / warps;

/// A block takes a tile of columns over one slice. Lanes differ in their columns of b, and warps in those of a.
template <class Real>
__global__ void __launch_bounds__(block_size, 2)
    products_kernel(Centred a, Centred b, bool symmetric, Index across, Index height, Matrix partials) {
  __shared__ Slab<Real, slab_rows<Real>> left[slabs_across];
  __shared__ Slab<Real, slab_rows<Real>> right[slabs_across];
  const Index slice = blockIdx.x % partials.columns;
  const Index first_a = blockIdx.x / partials.columns / across * tile_columns;
  const Index first_b = blockIdx.x / partials.columns % across * tile_columns;
  if (symmetric && first_b < first_a) return;
  const bool on_diagonal = symmetric && first_a == first_b;
  const int lane = int(threadIdx.x) % warp_size;
  const int own = int(threadIdx.x) / warp_size * columns_each;
  const auto& own_slab = (on_diagonal ? right : left)[own / warp_size];

  // The last row is the sum of b's column itself.
  double totals[columns_each + 1][slabs_across] = {};
  const Index end = ::min(a.values.rows, (slice + 1) * height);
  for (Index top = slice * height; top < end; top += slab_rows<Real>) {
    MIXULA_UNROLL
    for (int s = 0; s < slabs_across; ++s) {
      if (!on_diagonal) left[s].load(a.values, top, first_a + s * warp_size, a.centre);
      right[s].load(b.values, top, first_b + s * warp_size, b.centre);
    }
    __syncthreads();
    const int rows = first_a + own < a.values.columns ? int(::min(Index{slab_rows<Real>}, end - top)) : 0;
    Real sums[columns_each + 1][slabs_across] = {};
#pragma unroll 4
    for (int row = 0; row < rows; ++row) {
      MIXULA_UNROLL
      for (int s = 0; s < slabs_across; ++s) {
        const Real other = right[s].at[row][lane];
        MIXULA_UNROLL
        for (int c = 0; c < columns_each; c += block_coordinates) {
          const kernels::Quad<Real> entries = own_slab.quad(row, own % warp_size + c);
          MIXULA_UNROLL
          for (int k = 0; k < block_coordinates; ++k) sums[c + k][s] += entries.at[k] * other;
        }
        sums[columns_each][s] += other;
      }
    }
    MIXULA_UNROLL
    for (int k = 0; k < (columns_each + 1) * slabs_across; ++k) {
      totals[k / slabs_across][k % slabs_across] += sums[k / slabs_across][k % slabs_across];
    }
    __syncthreads();
  }

  const Index width = b.values.columns;
  MIXULA_UNROLL
  for (int s = 0; s < slabs_across; ++s) {
    const Index j = first_b + s * warp_size + lane;
    if (j >= width) return;
    if (first_a + own == 0) partials.set(a.values.columns * width + j, slice, totals[columns_each][s]);
    MIXULA_UNROLL
    for (int c = 0; c < columns_each; ++c) {
      const Index i = first_a + own + c;
      if (i >= a.values.columns) break;
      partials.set(i * width + j, slice, totals[c][s]);
      if (symmetric && !on_diagonal) partials.set(j * width + i, slice, totals[c][s]);
    }
  }
}

}  // namespace

void sum_products(const Centred& a, const Centred& b, double* out, backend::Workspace& workspace, cudaStream_t stream) {
  // Few enough slices for sum_rows to add them in one go, without carving the workspace again.
  constexpr Index blocks_wanted = 512;
  const Index across = ceil_div(b.values.columns, tile_columns);
  const Index tiles = ceil_div(a.values.columns, tile_columns) * across;
  const Index height =
      ceil_div(ceil_div(a.values.rows, slab_rows<float>), ceil_div(blocks_wanted, tiles)) * slab_rows<float>;
  const Index slices = ceil_div(a.values.rows, height);
  const Matrix partials = workspace.carve(backend::extents((a.values.columns + 1) * b.values.columns, slices))[0];
  launch(a.values.is_double() ? products_kernel<double> : products_kernel<float>, "launching products_kernel",
         tiles * slices * block_size, stream, a, b, a.is(b), across, height, partials);
  sum_rows(partials.rows, slices, backend::Entries{partials}, {out, partials.rows}, workspace, stream);
}

}  // namespace mixula::gpu
