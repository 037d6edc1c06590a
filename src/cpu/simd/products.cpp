// Sums of products of columns: lanes hold columns of one band, and the entries of the other are broadcast.
#include "cpu/pair_tables.hpp"
#include "cpu/simd/pack_maths.hpp"

namespace mixula::cpu {
namespace HWY_NAMESPACE {
namespace {

template <class T>
using Lanes = Pack<T, 2>;

/// Columns of `a` taken at a time. Their sums fill half the registers.
constexpr int together = default_pack_width;

/// Copies rows less their centre, and adds up each column.
template <class T>
HWY_NOINLINE void centre_rows(const Band& band, Index first, int rows, T* __restrict to, T* __restrict sums) {
  T centre[band_columns];
  for (int j = 0; j < band.columns; ++j) centre[j] = T(band.centre[j]);
  for (int j = 0; j < band_columns; ++j) sums[j] = 0;
  const T* from = static_cast<const T*>(band.values) + first * band.stride;
  const int whole = band.columns - band.columns % Lanes<T>::lanes;
  for (int row = 0; row < rows; ++row, from += band.stride, to += band_columns) {
    for (int j = 0; j < whole; j += Lanes<T>::lanes) {
      const Lanes<T> offset = Lanes<T>::load(from + j) - Lanes<T>::load(centre + j);
      offset.store(to + j);
      (Lanes<T>::load(sums + j) + offset).store(sums + j);
    }
    for (int j = whole; j < band.columns; ++j) {
      to[j] = from[j] - centre[j];
      sums[j] += to[j];
    }
  }
}

template <class T>
HWY_NOINLINE void add_block(const T* a, const T* b, int rows, double* out) {
  using Real = Lanes<T>;
  Real sums[together];
  MIXULA_UNROLL
  for (Real& sum : sums) sum = Real(0);
  for (int row = 0; row < rows; ++row, a += band_columns, b += band_columns) {
    const Real y = Real::load(b);
    MIXULA_UNROLL
    for (int i = 0; i < together; ++i) sums[i] = fma(Real(a[i]), y, sums[i]);
  }
  T lanes[together][Real::lanes];
  MIXULA_UNROLL
  for (int i = 0; i < together; ++i) sums[i].store(lanes[i]);
  for (int i = 0; i < together; ++i) {
    for (int j = 0; j < Real::lanes; ++j) out[i * band_columns + j] += lanes[i][j];
  }
}

template <class T>
void sum_products(const ProductTask& task) {
  constexpr int lanes = Lanes<T>::lanes;
  static_assert(band_columns % lanes == 0 && band_columns % together == 0);
  T* b = static_cast<T*>(task.scratch);
  T* a = task.mirrored ? b : b + band_rows * band_columns;
  // Spare columns are multiplied too, and stray subnormals there would be slow.
  const Index used_bytes = Index{sizeof(T)} * band_columns * (task.rows < band_rows ? task.rows : band_rows);
  if (task.a.columns < band_columns) __builtin_memset(a, 0, used_bytes);
  if (task.b.columns < band_columns) __builtin_memset(b, 0, used_bytes);
  __builtin_memset(task.out, 0, sizeof(double) * (band_columns + 1) * band_columns);

  for (Index first = 0; first < task.rows; first += band_rows) {
    const int rows = task.rows - first < band_rows ? int(task.rows - first) : band_rows;
    T sums[band_columns];
    if (!task.mirrored) centre_rows(task.a, first, rows, a, sums);
    centre_rows(task.b, first, rows, b, sums);
    for (int j = 0; j < band_columns; ++j) task.out[band_columns * band_columns + j] += sums[j];
    for (int i = 0; i < task.a.columns; i += together) {
      for (int j = task.mirrored ? i - i % lanes : 0; j < task.b.columns; j += lanes) {
        add_block(a + i, b + j, rows, task.out + Index{i} * band_columns + j);
      }
    }
  }
}

}  // namespace
}  // namespace HWY_NAMESPACE

const ByPrecision<ProductKernel> MIXULA_SIMD_TABLE = {HWY_NAMESPACE::sum_products<float>,
                                                      HWY_NAMESPACE::sum_products<double>};

}  // namespace mixula::cpu
