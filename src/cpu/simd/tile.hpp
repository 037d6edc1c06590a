// Between row-major states and tiles, which have one pack a coordinate.
#pragma once

#include "cpu/simd/pack.hpp"

namespace mixula::cpu::HWY_NAMESPACE {

/// Transposes the square that 16-byte vectors span. Each round interleaves the first half of them with the second.
template <class T, class Line, int Side = 16 / sizeof(T)>
MIXULA_HD void transpose_square(const Line& line_at, T* to, Index to_stride) {
  const hn::FixedTag<T, Side> tag;
  hn::Vec<decltype(tag)> lines[2][Side];
  MIXULA_UNROLL
  for (int i = 0; i < Side; ++i) lines[0][i] = hn::LoadU(tag, line_at(i));
  constexpr int rounds = Side / 2;
  MIXULA_UNROLL
  for (int round = 0; round < rounds; ++round) {
    const auto* before = lines[round % 2];
    MIXULA_UNROLL
    for (int i = 0; i < Side / 2; ++i) {
      lines[1 - round % 2][2 * i] = hn::InterleaveLower(tag, before[i], before[i + Side / 2]);
      lines[1 - round % 2][2 * i + 1] = hn::InterleaveUpper(tag, before[i], before[i + Side / 2]);
    }
  }
  MIXULA_UNROLL
  for (int i = 0; i < Side; ++i) hn::StoreU(lines[rounds % 2][i], tag, to + i * to_stride);
}

/// Bands of one cache line are finished in turn, since strides that are powers of two share a few cache sets.
template <class T>
HWY_NOINLINE void transpose(const T* from, Index from_stride, int rows, int columns, T* to, Index to_stride) {
  constexpr int side = 16 / sizeof(T);
  constexpr int band = 4 * side;
  const int square_rows = rows - rows % side;
  const int square_columns = columns - columns % side;
  for (int top = 0; top < square_rows; top += band) {
    const int bottom = top + band < square_rows ? top + band : square_rows;
    for (int j = 0; j < square_columns; j += side) {
      for (int i = top; i < bottom; i += side) {
        transpose_square([&](int k) MIXULA_INLINE_LAMBDA { return from + (i + k) * from_stride + j; },
                         to + j * to_stride + i, to_stride);
      }
    }
  }
  for (int j = square_columns; j < columns; ++j) {
    for (int i = 0; i < square_rows; ++i) to[j * to_stride + i] = from[i * from_stride + j];
  }
  for (int i = square_rows; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) to[j * to_stride + i] = from[i * from_stride + j];
  }
}

/// Spare lanes are zero.
template <class T>
MIXULA_HD void load_tile(const T* from, Index row_stride, int rows, int columns, T* tile) {
  constexpr int lanes = Pack<T>::lanes;
  if (rows < lanes) __builtin_memset(tile, 0, sizeof(T) * lanes * columns);
  transpose(from, row_stride, rows, columns, tile, lanes);
}

}  // namespace mixula::cpu::HWY_NAMESPACE
