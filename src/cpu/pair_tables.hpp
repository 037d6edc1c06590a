// The boundary to the kernels that work on pairs of rows, of columns or of keys. As in kernel_table.hpp, no standard
// header belongs here.
#pragma once

#include <mixula/maths/base.hpp>

namespace mixula::cpu {

/// One tile of rows of `a` against all of `b`.
struct PairTask {
  const void* a;  ///< The tile's first row.
  Index first_row;
  int rows;
  int columns;
  const void* b;
  Index b_rows;
  int pass_index;  ///< In backend::PairPassesIn.
  const void* pass;
  void* scratch;  ///< Room for `lanes` rows.
  double* out;    ///< The tile's first entry.
  Index out_stride;
};

struct PairKernel {
  int lanes;
  void (*reduce)(const PairTask&);
};

/// Columns of a band, and rows whose products are added up before they go into doubles.
inline constexpr int band_columns = 64;
inline constexpr int band_rows = 128;

/// Some neighbouring columns of a matrix, from the first row of a slice on.
struct Band {
  const void* values;
  Index stride;
  const double* centre;
  int columns;
};

/// The products of two bands over one slice of rows.
struct ProductTask {
  Band a;
  Band b;
  Index rows;
  bool mirrored;  ///< The bands are the same, so entries under the diagonal may be left out.
  void* scratch;  ///< Room for two bands of band_rows rows.
  double* out;    ///< band_columns rows of band_columns sums, then the sums of b's columns. Spare ones are junk.
};

using ProductKernel = void (*)(const ProductTask&);

/// out = a b, where a and out are row-major.
struct MatrixProduct {
  const double* a;
  const double* b;
  Index b_row_stride;
  Index b_column_stride;
  double* out;
  Index rows;
  Index depth;
  Index columns;
  bool lower_only;  ///< Entries over the diagonal may be left out.
};

using MultiplyKernel = void (*)(const MatrixProduct&);

inline constexpr int longest_network = 256;

/// Sorts up to `lanes` rows of at most longest_network keys.
struct NetworkKernel {
  int lanes;
  void (*sort)(void* keys, int rows, int columns);
};

template <class Kernel>
struct ByPrecision {
  Kernel float32;
  Kernel float64;

  [[nodiscard]] const Kernel& of(int scalar_bytes) const { return scalar_bytes == sizeof(double) ? float64 : float32; }
};

extern const ByPrecision<PairKernel> avx512_pairs;
extern const ByPrecision<PairKernel> avx2_pairs;
extern const ByPrecision<PairKernel> baseline_pairs;

extern const ByPrecision<ProductKernel> avx512_products;
extern const ByPrecision<ProductKernel> avx2_products;
extern const ByPrecision<ProductKernel> baseline_products;

extern const ByPrecision<NetworkKernel> avx512_networks;
extern const ByPrecision<NetworkKernel> avx2_networks;
extern const ByPrecision<NetworkKernel> baseline_networks;

extern const MultiplyKernel avx512_multiply;
extern const MultiplyKernel avx2_multiply;
extern const MultiplyKernel baseline_multiply;

}  // namespace mixula::cpu
