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
constexpr int slab_rows = 64;
constexpr int columns_each = warp_size / warps;

/// A block takes 32 columns of each matrix over one slice. Lanes differ in their column of b, and warps in those of a.
template <class Real>
__global__ void __launch_bounds__(block_size)
    products_kernel(Centred a, Centred b, bool symmetric, Index across, Index height, Matrix partials) {
  __shared__ Slab<Real, slab_rows> left;
  __shared__ Slab<Real, slab_rows> right;
  const Index slice = blockIdx.x % partials.columns;
  const Index first_a = blockIdx.x / partials.columns / across * warp_size;
  const Index first_b = blockIdx.x / partials.columns % across * warp_size;
  if (symmetric && first_b < first_a) return;
  const int lane = int(threadIdx.x) % warp_size;
  const int own = int(threadIdx.x) / warp_size * columns_each;

  // The last is the sum of b's column itself.
  double totals[columns_each + 1] = {};
  const Index end = ::min(a.values.rows, (slice + 1) * height);
  for (Index top = slice * height; top < end; top += slab_rows) {
    load_slab(left, a.values, top, first_a, a.centre);
    load_slab(right, b.values, top, first_b, b.centre);
    __syncthreads();
    const int rows = first_a + own < a.values.columns ? int(::min(Index{slab_rows}, end - top)) : 0;
    Real sums[columns_each + 1] = {};
    for (int row = 0; row < rows; ++row) {
      MIXULA_UNROLL
      for (int c = 0; c < columns_each; ++c) sums[c] += left[row][own + c] * right[row][lane];
      sums[columns_each] += right[row][lane];
    }
    MIXULA_UNROLL
    for (int c = 0; c <= columns_each; ++c) totals[c] += sums[c];
    __syncthreads();
  }

  const Index width = b.values.columns;
  const Index j = first_b + lane;
  if (j >= width) return;
  if (first_a + own == 0) partials.set(a.values.columns * width + j, slice, totals[columns_each]);
  MIXULA_UNROLL
  for (int c = 0; c < columns_each; ++c) {
    const Index i = first_a + own + c;
    if (i >= a.values.columns) break;
    partials.set(i * width + j, slice, totals[c]);
    if (symmetric && first_a != first_b) partials.set(j * width + i, slice, totals[c]);
  }
}

}  // namespace

void sum_products(const Centred& a, const Centred& b, double* out, backend::Workspace& workspace, cudaStream_t stream) {
  // Few enough slices for sum_rows to add them in one go, without carving the workspace again.
  constexpr Index blocks_wanted = 1024;
  const Index across = ceil_div(b.values.columns, warp_size);
  const Index tiles = ceil_div(a.values.columns, warp_size) * across;
  const Index height = ceil_div(ceil_div(a.values.rows, slab_rows), ceil_div(blocks_wanted, tiles)) * slab_rows;
  const Index slices = ceil_div(a.values.rows, height);
  const Matrix partials = workspace.carve(backend::extents((a.values.columns + 1) * b.values.columns, slices))[0];
  launch(a.values.is_double() ? products_kernel<double> : products_kernel<float>, "launching products_kernel",
         tiles * slices * block_size, stream, a, b, a.is(b), across, height, partials);
  sum_rows(partials.rows, slices, backend::Entries{partials}, {out, partials.rows}, workspace, stream);
}

}  // namespace mixula::gpu
