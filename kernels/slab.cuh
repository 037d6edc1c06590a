// Staging part of a matrix in shared memory.
#pragma once

#include <mixula/kernels/arguments.hpp>

#include "grid.cuh"

namespace mixula::gpu {

inline constexpr int warps = block_size / kernels::warp_size;

/// The spare column spreads a column of the slab over all banks.
template <class Real, int Rows>
using Slab = Real[Rows][kernels::warp_size + 1];

/// Rows first, first + 1, ... of `from`, in the 32 columns from `column` on, less `centre`. Outside, zeros.
template <class Real, int Rows>
__device__ void load_slab(Slab<Real, Rows>& slab, const backend::Matrix& from, Index first, Index column,
                          const double* centre) {
  const int lane = int(threadIdx.x) % kernels::warp_size;
  const bool inside = column + lane < from.columns;
  const Real shift = inside && centre != nullptr ? Real(centre[column + lane]) : Real(0);
  for (int row = int(threadIdx.x) / kernels::warp_size; row < Rows; row += warps) {
    const bool exists = inside && first + row < from.rows;
    slab[row][lane] = exists ? from.as<Real>()[(first + row) * from.columns + column + lane] - shift : Real(0);
  }
}

}  // namespace mixula::gpu
