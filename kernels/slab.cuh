// Staging part of a matrix in shared memory.
#pragma once

#include <mixula/kernels/arguments.hpp>
#include <mixula/kernels/noise.cuh>

#include "grid.cuh"

namespace mixula::gpu {

inline constexpr int warps = block_size / kernels::warp_size;

/// Some rows of a matrix, in 32 of its columns.
template <class Real, int Rows>
struct alignas(16) Slab {
  /// The spare 16 bytes spread a column of quads over all banks.
  Real at[Rows][kernels::warp_size + 16 / sizeof(Real)];

  /// `column` is a multiple of four.
  [[nodiscard]] __device__ kernels::Quad<Real> quad(int row, int column) const {
    return *reinterpret_cast<const kernels::Quad<Real>*>(&at[row][column]);
  }

  /// Rows first, first + 1, ... of `from`, in the columns from `column` on, less `centre`. Outside, zeros.
  __device__ void load(const backend::Matrix& from, Index first, Index column, const double* centre) {
    const int lane = int(threadIdx.x) % kernels::warp_size;
    const int warp = int(threadIdx.x) / kernels::warp_size;
    const bool inside = column + lane < from.columns;
    const Real shift = inside && centre != nullptr ? Real(centre[column + lane]) : Real(0);
    const int rows = inside ? int(::min(Index{Rows}, from.rows - first)) - warp : 0;
    const Real* source = from.as<Real>() + (first + warp) * from.columns + column + lane;
    // All loads are under way before the first is needed.
    Real found[Rows / warps];
    MIXULA_UNROLL
    for (int k = 0; k < Rows / warps; ++k, source += warps * from.columns)
      found[k] = k * warps < rows ? *source : shift;
    MIXULA_UNROLL
    for (int k = 0; k < Rows / warps; ++k) at[k * warps + warp][lane] = found[k] - shift;
  }
};

}  // namespace mixula::gpu
