#include "cpu/pair_jobs.hpp"

#include <algorithm>

namespace mixula::cpu {
namespace {

using backend::ceil_div;
using backend::Centred;
using backend::extents;
using backend::Matrix;

Band band_of(const Centred& x, Index first_row, Index first_column) {
  const Matrix& values = x.values;
  return {values.row_range(first_row, 1).as<std::byte>() + first_column * values.scalar_bytes, values.columns,
          x.centre + first_column, int(std::min<Index>(band_columns, values.columns - first_column))};
}

constexpr Index block_entries = Index{band_columns + 1} * band_columns;

/// Adds up a block's slices into the first of them.
void add_slices(double* block, Index slices, int rows, int columns) {
  for (Index slice = 1; slice < slices; ++slice) {
    for (Index i = 0; i <= rows; ++i) {
      double* row = block + (i < rows ? i : band_columns) * band_columns;
      for (Index j = 0; j < columns; ++j) row[j] += row[slice * block_entries + j];
    }
  }
}

}  // namespace

void reduce_pairs(const Workers& workers, backend::Workspace& workspace, const Matrix& a, const Matrix& b,
                  const backend::PairPass& pass, const Matrix& out) {
  const PairKernel& kernel = workers.instruction_set().pairs->of(a.scalar_bytes);
  const Matrix scratch = workspace.carve(extents(workers.threads(), kernel.lanes * a.columns, a.scalar_bytes))[0];
  const void* parameters = std::visit([](const auto& held) -> const void* { return &held; }, pass);
  const double work = double(a.size()) * double(b.rows) / 4;
  workers.for_each(ceil_div(a.rows, kernel.lanes), work, [&](Index tile, int thread) {
    const Index first = tile * kernel.lanes;
    kernel.reduce({.a = a.row_range(first, 1).data,
                   .first_row = first,
                   .rows = int(std::min<Index>(kernel.lanes, a.rows - first)),
                   .columns = int(a.columns),
                   .b = b.data,
                   .b_rows = b.rows,
                   .pass_index = int(pass.index()),
                   .pass = parameters,
                   .scratch = scratch.row_range(thread, 1).data,
                   .out = out.as<double>() + first,
                   .out_stride = out.columns});
  });
}

void sum_products(const Workers& workers, backend::Workspace& workspace, const Centred& x, double* out) {
  constexpr Index jobs_wanted = 256;
  constexpr Index least_height = 1024;
  const Index rows = x.values.rows;
  const Index width = x.values.columns;
  if (rows == 0) {
    std::fill_n(out, (width + 1) * width, 0);
    return;
  }
  const Index across = ceil_div(width, band_columns);
  const Index blocks = across * across;
  const Index height = std::max(least_height, ceil_div(rows, ceil_div(jobs_wanted, blocks)));
  const Index slices = ceil_div(rows, height);
  const std::array carved =
      workspace.carve(extents(blocks * slices, block_entries),
                      extents(workers.threads(), Index{2} * band_rows * band_columns, x.values.scalar_bytes));
  const Matrix& partials = carved[0];
  const Matrix& scratch = carved[1];

  const ProductKernel kernel = workers.instruction_set().products->of(x.values.scalar_bytes);
  workers.for_each(blocks * slices, double(x.values.size()) * double(width) / 4, [&](Index job, int thread) {
    const Index top = job / slices / across * band_columns;
    const Index left = job / slices % across * band_columns;
    const Index first = job % slices * height;
    if (left < top) return;
    kernel({band_of(x, first, top), band_of(x, first, left), std::min(height, rows - first), top == left,
            scratch.row_range(thread, 1).data, partials.row_range(job, 1).as<double>()});
  });

  workers.for_each(blocks, double(slices * width * width), [&](Index number, int /*thread*/) {
    const Index top = number / across * band_columns;
    const Index left = number % across * band_columns;
    if (left < top) return;
    const Band down = band_of(x, 0, top);
    const int columns = band_of(x, 0, left).columns;
    auto* block = partials.row_range(number * slices, 1).as<double>();
    add_slices(block, slices, down.columns, columns);
    for (Index i = 0; i < down.columns; ++i) {
      for (Index j = top == left ? i : 0; j < columns; ++j) {
        out[(top + i) * width + left + j] = block[i * band_columns + j];
        out[(left + j) * width + top + i] = block[i * band_columns + j];
      }
    }
    if (top == 0) std::copy_n(block + block_entries - band_columns, columns, out + width * width + left);
  });
}

}  // namespace mixula::cpu
