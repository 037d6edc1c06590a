// Sums of products of columns, in slices of rows that follow the extents alone.
#include <algorithm>

#include "primitives.hpp"
#include "slab.cuh"

namespace mixula::gpu {
namespace {

using backend::ceil_div;
using backend::Centred;
using backend::Matrix;
using backend::RowBatches;
using kernels::warp_size;

/// Rows whose products are added up before they go into doubles.
template <class Real>
constexpr int slab_rows = 256 / sizeof(Real);
constexpr int slabs_across = 2;
constexpr int tile_columns = slabs_across * warp_size;
constexpr int columns_each = tile_columns / warps;

/// A block takes a tile of columns over one slice of a batch. Warps differ in the tile's rows, and lanes in its
/// columns.
template <class Real>
__global__ void __launch_bounds__(block_size, 2)
    products_kernel(Centred x, const __grid_constant__ RowBatches batches, int across, Index height, Matrix partials) {
  __shared__ Slab<Real, slab_rows<Real>> left[slabs_across];
  __shared__ Slab<Real, slab_rows<Real>> right[slabs_across];
  const auto slices = unsigned(partials.columns);
  const unsigned slice = blockIdx.x % slices;
  const unsigned batch = blockIdx.x / slices % batches.count;
  const unsigned tile = blockIdx.x / slices / batches.count;
  const Index first_a = Index{tile / across} * tile_columns;
  const Index first_b = Index{tile % across} * tile_columns;
  if (first_b < first_a) return;
  const bool on_diagonal = first_a == first_b;
  const Index width = x.values.columns;
  const int lane = int(threadIdx.x) % warp_size;
  const int own = int(threadIdx.x) / warp_size * columns_each;
  const auto& own_slab = (on_diagonal ? right : left)[own / warp_size];

  // The last row is the sum of the column itself.
  double totals[columns_each + 1][slabs_across] = {};
  const Index start = batches.edges[batch] + slice * height;
  const Index end = ::min(batches.edges[batch + 1], start + height);
  for (Index top = start; top < end; top += slab_rows<Real>) {
    MIXULA_UNROLL
    for (int s = 0; s < slabs_across; ++s) {
      if (!on_diagonal) left[s].load(x.values, top, first_a + s * warp_size, x.centre);
      right[s].load(x.values, top, first_b + s * warp_size, x.centre);
    }
    __syncthreads();
    const int rows = first_a + own < width ? int(::min(Index{slab_rows<Real>}, end - top)) : 0;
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

  const Matrix out = partials.row_range(batch * (width + 1) * width, (width + 1) * width);
  MIXULA_UNROLL
  for (int s = 0; s < slabs_across; ++s) {
    const Index j = first_b + s * warp_size + lane;
    if (j >= width) return;
    if (first_a + own == 0) out.set(width * width + j, slice, totals[columns_each][s]);
    MIXULA_UNROLL
    for (int c = 0; c < columns_each; ++c) {
      const Index i = first_a + own + c;
      if (i >= width) break;
      out.set(i * width + j, slice, totals[c][s]);
      if (!on_diagonal) out.set(j * width + i, slice, totals[c][s]);
    }
  }
}

}  // namespace

void sum_products(const Centred& x, const RowBatches& batches, double* out, backend::Workspace& workspace,
                  cudaStream_t stream) {
  // Few enough slices for sum_rows to add them in one go, without carving the workspace again.
  constexpr Index blocks_wanted = 512;
  const Index width = x.values.columns;
  const Index across = ceil_div(width, tile_columns);
  const Index tiles = across * across * batches.count;
  Index longest = 1;
  for (int k = 0; k < batches.count; ++k) longest = std::max(longest, batches.edges[k + 1] - batches.edges[k]);
  const Index height = ceil_div(ceil_div(longest, slab_rows<float>), ceil_div(blocks_wanted, tiles)) * slab_rows<float>;
  const Index slices = ceil_div(longest, height);
  const Matrix partials = workspace.carve(backend::extents(batches.count * (width + 1) * width, slices))[0];
  launch(x.values.is_double() ? products_kernel<double> : products_kernel<float>, "launching products_kernel",
         tiles * slices * block_size, stream, x, batches, int(across), height, partials);
  sum_rows(partials.rows, slices, backend::Entries{partials}, {out, partials.rows}, workspace, stream);
}

}  // namespace mixula::gpu
