// Products of the host's small matrices: lanes hold a panel of b's columns, and the entries of a are broadcast.
#include "cpu/pair_tables.hpp"
#include "cpu/simd/pack_maths.hpp"

namespace mixula::cpu {
namespace HWY_NAMESPACE {
namespace {

using Real = Pack<double, 2>;

/// Rows of `a` taken at a time. Their sums leave just the registers that the factors need.
constexpr int together = 6;
/// Rows of a panel, which then stays in the first-level cache.
constexpr Index deepest = 128;

struct Panel {
  Index top;
  Index left;
  Index depth;
  Index width;
  HWY_ALIGN double entries[deepest * Real::lanes];
};

void fill(Panel& panel, const MatrixProduct& task) {
  if (panel.width < Real::lanes) __builtin_memset(panel.entries, 0, sizeof(Real) * panel.depth);
  for (Index k = 0; k < panel.depth; ++k) {
    const double* from = task.b + (panel.top + k) * task.b_row_stride + panel.left * task.b_column_stride;
    double* to = panel.entries + k * Real::lanes;
    if (task.b_column_stride == 1 && panel.width == Real::lanes) {
      Real::load(from).store(to);
    } else {
      for (Index j = 0; j < panel.width; ++j) to[j] = from[j * task.b_column_stride];
    }
  }
}

HWY_NOINLINE void add_rows(const Panel& panel, const MatrixProduct& task, Index first) {
  const double* rows[together];
  Real sums[together];
  MIXULA_UNROLL
  for (int i = 0; i < together; ++i) {
    rows[i] = task.a + (first + i < task.rows ? first + i : first) * task.depth + panel.top;
    sums[i] = Real(0);
  }
  for (Index k = 0; k < panel.depth; ++k) {
    const Real y = Real::load(panel.entries + k * Real::lanes);
    MIXULA_UNROLL
    for (int i = 0; i < together; ++i) sums[i] = fma(Real(rows[i][k]), y, sums[i]);
  }
  double found[together][Real::lanes];
  MIXULA_UNROLL
  for (int i = 0; i < together; ++i) sums[i].store(found[i]);
  for (int i = 0; i < together && first + i < task.rows; ++i) {
    double* out = task.out + (first + i) * task.columns + panel.left;
    if (panel.width == Real::lanes) {
      (Real::load(found[i]) + (panel.top > 0 ? Real::load(out) : Real(0))).store(out);
    } else {
      for (Index j = 0; j < panel.width; ++j) out[j] = found[i][j] + (panel.top > 0 ? out[j] : 0);
    }
  }
}

void multiply(const MatrixProduct& task) {
  Panel panel;
  for (panel.top = 0; panel.top < task.depth; panel.top += deepest) {
    panel.depth = task.depth - panel.top < deepest ? task.depth - panel.top : deepest;
    for (panel.left = 0; panel.left < task.columns; panel.left += Real::lanes) {
      panel.width = task.columns - panel.left < Real::lanes ? task.columns - panel.left : Real::lanes;
      fill(panel, task);
      for (Index row = task.lower_only ? panel.left : 0; row < task.rows; row += together) add_rows(panel, task, row);
    }
  }
}

}  // namespace
}  // namespace HWY_NAMESPACE

const MultiplyKernel MIXULA_SIMD_TABLE = HWY_NAMESPACE::multiply;

}  // namespace mixula::cpu
