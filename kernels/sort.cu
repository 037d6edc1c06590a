#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <limits>

#include "grid.cuh"
#include "primitives.hpp"

namespace mixula::gpu {
namespace {

using backend::Matrix;
using kernels::warp_size;

/// A warp sorts a row of at most 32 Items keys, on which a radix sort's passes would be wasted.
template <class Real, int Items>
__global__ void __launch_bounds__(block_size) sort_short_rows_kernel(Matrix keys) {
  using Sort = cub::WarpMergeSort<Real, Items>;
  __shared__ typename Sort::TempStorage storage[block_size / warp_size];
  const Index row = thread_number() / warp_size;
  if (row >= keys.rows) return;
  Real* line = keys.as<Real>() + row * keys.columns;
  const int first = int(threadIdx.x) % warp_size * Items;
  Real held[Items];
  MIXULA_UNROLL
  for (int i = 0; i < Items; ++i) held[i] = first + i < keys.columns ? line[first + i] : Real(INFINITY);
  Sort(storage[threadIdx.x / warp_size]).Sort(held, cuda::std::less<Real>());
  MIXULA_UNROLL
  for (int i = 0; i < Items; ++i) {
    if (first + i < keys.columns) line[first + i] = held[i];
  }
}

struct RowStart {
  int length;

  __host__ __device__ int operator()(int row) const { return row * length; }
};

/// Runs one of CUB's sorts, which report their scratch when given none, and leaves the result in `keys`.
template <class Real, class Sort>
void sort_in_place(const Matrix& keys, void* spare, backend::Workspace& workspace, cudaStream_t stream,
                   const Sort& sort) {
  cub::DoubleBuffer<Real> buffers(keys.as<Real>(), static_cast<Real*>(spare));
  std::size_t bytes = 0;
  check(sort(nullptr, bytes, buffers), "sizing a radix sort");
  check(sort(workspace.carve(backend::extents(Index(bytes), 1, 1))[0].data, bytes, buffers), "a radix sort");
  if (buffers.Current() != keys.data) {
    check(cudaMemcpyAsync(keys.data, spare, keys.bytes(), cudaMemcpyDeviceToDevice, stream), "cudaMemcpyAsync");
  }
}

template <class Real>
void sort_rows_as(const Matrix& keys, void* spare, backend::Workspace& workspace, cudaStream_t stream) {
  constexpr int few = 2;
  constexpr int many = 8;
  if (keys.columns <= many * warp_size) {
    return launch(
        keys.columns <= few * warp_size ? sort_short_rows_kernel<Real, few> : sort_short_rows_kernel<Real, many>,
        "launching sort_short_rows_kernel", keys.rows * warp_size, stream, keys);
  }
  constexpr int bits = 8 * sizeof(Real);
  // The segmented sort gives each row one block and counts in int, so a few long rows go one at a time.
  constexpr Index columns_per_row_to_fill_a_card = 4096;
  if (keys.rows == 1 || keys.columns > keys.rows * columns_per_row_to_fill_a_card ||
      keys.size() > std::numeric_limits<int>::max()) {
    for (Index row = 0; row < keys.rows; ++row) {
      sort_in_place<Real>(keys.row_range(row, 1), spare, workspace, stream,
                          [&](void* scratch, auto& bytes, auto& both) {
                            return cub::DeviceRadixSort::SortKeys(scratch, bytes, both, keys.columns, 0, bits, stream);
                          });
    }
    return;
  }
  const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{int(keys.columns)});
  sort_in_place<Real>(keys, spare, workspace, stream, [&](void* scratch, auto& bytes, auto& both) {
    return cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, both, int(keys.size()), int(keys.rows), starts,
                                                   starts + 1, 0, bits, stream);
  });
}

}  // namespace

void sort_rows(const Matrix& keys, void* spare, backend::Workspace& workspace, cudaStream_t stream) {
  (keys.is_double() ? sort_rows_as<double> : sort_rows_as<float>)(keys, spare, workspace, stream);
}

}  // namespace mixula::gpu
