#include "primitives.hpp"
#include "slab.cuh"

namespace mixula::gpu {
namespace {

using backend::Matrix;
using kernels::warp_size;

constexpr int chains_each = 2;
constexpr int directions_each = 8;
constexpr int tile_chains = warp_size * chains_each;
constexpr int tile_directions = warps * directions_each;

/// A block takes a tile of chains and directions. Lanes differ in their chains, and warps in their directions.
template <class Real>
__global__ void __launch_bounds__(block_size)
    project_kernel(Matrix x, const double* centre, Matrix directions, Index direction_tiles, Matrix out) {
  __shared__ Slab<Real, tile_chains> states;
  __shared__ Slab<Real, tile_directions> weights;
  const Index first_chain = blockIdx.x / direction_tiles * tile_chains;
  const Index first_direction = blockIdx.x % direction_tiles * tile_directions;
  const int lane = int(threadIdx.x) % warp_size;
  const int own = int(threadIdx.x) / warp_size * directions_each;

  Real sums[directions_each][chains_each] = {};
  for (Index column = 0; column < x.columns; column += warp_size) {
    states.load(x, first_chain, column, centre);
    weights.load(directions, first_direction, column, nullptr);
    __syncthreads();
    const int width = first_direction + own < directions.rows ? int(::min(Index{warp_size}, x.columns - column)) : 0;
    for (int j = 0; j < width; j += block_coordinates) {
      MIXULA_UNROLL
      for (int l = 0; l < directions_each; ++l) {
        const kernels::Quad<Real> along = weights.quad(own + l, j);
        MIXULA_UNROLL
        for (int c = 0; c < chains_each; ++c) {
          const kernels::Quad<Real> point = states.quad(c * warp_size + lane, j);
          MIXULA_UNROLL
          for (int k = 0; k < block_coordinates; ++k) sums[l][c] += point.at[k] * along.at[k];
        }
      }
    }
    __syncthreads();
  }

  MIXULA_UNROLL
  for (int l = 0; l < directions_each; ++l) {
    MIXULA_UNROLL
    for (int c = 0; c < chains_each; ++c) {
      const Index direction = first_direction + own + l;
      const Index chain = first_chain + c * warp_size + lane;
      if (direction < directions.rows && chain < x.rows) out.as<Real>()[direction * x.rows + chain] = sums[l][c];
    }
  }
}

}  // namespace

void project(const Matrix& x, const double* centre, const Matrix& directions, const Matrix& out, cudaStream_t stream) {
  const Index direction_tiles = backend::ceil_div(directions.rows, tile_directions);
  const Index blocks = backend::ceil_div(x.rows, tile_chains) * direction_tiles;
  launch(x.is_double() ? project_kernel<double> : project_kernel<float>, "launching project_kernel",
         blocks * block_size, stream, x, centre, directions, direction_tiles, out);
}

}  // namespace mixula::gpu
