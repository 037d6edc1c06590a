#include <mixula/kernels/noise.cuh>

#include "grid.cuh"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

template <class Pass>
__global__ void __launch_bounds__(block_size) map_kernel(Index size, Index columns, Pass pass) {
  const Index i = thread_number();
  if (i < size) pass(i / columns, i % columns);
}

template <class Real>
__global__ void __launch_bounds__(block_size)
    fill_normal_kernel(backend::Matrix out, Index blocks_per_row, Seed seed, Purpose purpose, Index first_chain) {
  const Index row = thread_number() / blocks_per_row;
  const Index block = thread_number() % blocks_per_row;
  if (row >= out.rows) return;
  const auto quad = kernels::normals(seed, counter_of(purpose, 0, first_chain + row, Word(block)), Real(1));
  MIXULA_UNROLL
  for (int i = 0; i < block_coordinates; ++i) {
    const Index column = block * block_coordinates + i;
    if (column < out.columns) out.as<Real>()[row * out.columns + column] = quad.at[i];
  }
}

template <class AnyPass>
void map_any(Index rows, Index columns, const AnyPass& any_pass, cudaStream_t stream) {
  std::visit(
      [&]<class Pass>(const Pass& pass) {
        launch(map_kernel<Pass>, "launching map_kernel", rows * columns, stream, rows * columns, columns, pass);
      },
      any_pass);
}

}  // namespace

void map(Index rows, Index columns, const backend::MapPass& pass, cudaStream_t stream) {
  map_any(rows, columns, pass, stream);
}

void map_cloud(Index rows, Index columns, const backend::CloudPass& pass, cudaStream_t stream) {
  map_any(rows, columns, pass, stream);
}

void fill_normal(const backend::Matrix& out, Seed seed, Purpose purpose, Index first_chain, cudaStream_t stream) {
  const Index blocks_per_row = backend::ceil_div(out.columns, block_coordinates);
  launch(out.is_double() ? fill_normal_kernel<double> : fill_normal_kernel<float>, "launching fill_normal_kernel",
         out.rows * blocks_per_row, stream, out, blocks_per_row, seed, purpose, first_chain);
}

}  // namespace mixula::gpu
