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

template <class T>
int padded(int columns) {
  return (columns + Lanes<T>::lanes - 1) / Lanes<T>::lanes * Lanes<T>::lanes;
}

/// Copies rows less their centre, and adds each column's sum to `totals`, if any. The spare lanes are zero.
template <class T>
HWY_NOINLINE void centre_rows(const Band& band, Index first, int rows, Index rows_in_all, T* to, double* totals) {
  using Real = Lanes<T>;
  const T* from = static_cast<const T*>(band.values) + first * band.stride;
  const Index readable = (rows_in_all - first - 1) * band.stride + band.columns;
  for (int left = 0; left < band.columns; left += Real::lanes) {
    const int width = band.columns - left < Real::lanes ? band.columns - left : Real::lanes;
    T lanes[Real::lanes] = {};
    for (int j = 0; j < width; ++j) lanes[j] = T(band.centre[left + j]);
    const Real centre = Real::load(lanes);
    const auto in_use = Real::lane_numbers() < Real(width);
    Real sum(0);
    const auto take = [&](const T* values, Index row) MIXULA_INLINE_LAMBDA {
      const Real offset = select(in_use, Real::load(values) - centre, Real(0));
      offset.store(to + row * band_columns + left);
      sum = sum + offset;
    };
    Index row = 0;
    for (; row < rows && row * band.stride + left + Real::lanes <= readable; ++row)
      take(from + row * band.stride + left, row);
    // A whole pack would reach past the end of the matrix.
    for (; row < rows; ++row) {
      for (int j = 0; j < width; ++j) lanes[j] = from[row * band.stride + left + j];
      take(lanes, row);
    }
    sum.store(lanes);
    for (int j = 0; j < width && totals != nullptr; ++j) totals[left + j] += lanes[j];
  }
}

template <class T>
MIXULA_HD void prefetch_row(const Band& band, Index row) {
  constexpr int cache_line = 64 / sizeof(T);
  const T* values = static_cast<const T*>(band.values) + row * band.stride;
  for (int j = 0; j < band.columns; j += cache_line) __builtin_prefetch(values + j);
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
  static_assert(band_columns % lanes == 0 && lanes % together == 0);
  T* b = static_cast<T*>(task.scratch);
  T* a = task.mirrored ? b : b + band_rows * band_columns;
  double* totals = task.out + Index{band_columns} * band_columns;
  const auto clear = [&](double* row) { __builtin_memset(row, 0, sizeof(double) * padded<T>(task.b.columns)); };
  const int rows_in_use = (task.a.columns + together - 1) / together * together;
  for (Index i = 0; i < rows_in_use; ++i) clear(task.out + i * band_columns);
  clear(totals);

  for (Index first = 0; first < task.rows; first += band_rows) {
    const int rows = task.rows - first < band_rows ? int(task.rows - first) : band_rows;
    if (!task.mirrored) centre_rows(task.a, first, rows, task.rows, a, nullptr);
    centre_rows(task.b, first, rows, task.rows, b, totals);
    // Asking for the next rows a few at a time hides the wait for memory behind the products.
    Index asked = first + rows;
    const Index wanted = task.rows - asked < band_rows ? task.rows : asked + band_rows;
    for (int i = 0; i < task.a.columns; i += together) {
      for (int j = task.mirrored ? i - i % lanes : 0; j < task.b.columns; j += lanes) {
        for (int k = 0; k < 4 && asked < wanted; ++k) prefetch_row<T>(task.b, asked++);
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
