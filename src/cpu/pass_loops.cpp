// The build lets the compiler regroup the sums of this file, in an order that is then fixed.
#include "cpu/pass_loops.hpp"

#include <array>

#include "cpu/vectorised.hpp"

namespace mixula::cpu {
namespace {

using backend::Matrix;
using backend::PowerSums;

template <class Pass>
MIXULA_VECTORISED void map_loop(const Pass pass, const Patch patch) {
  if (patch.end_column == 1) {
    for (Index row = patch.first_row; row < patch.end_row; ++row) pass(row, 0);
    return;
  }
  for (Index row = patch.first_row; row < patch.end_row; ++row) {
    for (Index column = patch.first_column; column < patch.end_column; ++column) pass(row, column);
  }
}

template <class Pass>
MIXULA_VECTORISED void sum_loop(const Pass pass, const Patch patch, const Matrix out, Index slot) {
  for (Index row = patch.first_row; row < patch.end_row; ++row) {
    double total = 0;
    for (Index column = patch.first_column; column < patch.end_column; ++column) total += pass(row, column);
    out.set(row, slot, total);
  }
}

MIXULA_VECTORISED void power_loop(const Matrix x, const Patch patch, const Matrix out, Index slot) {
  std::array<std::array<double, power_band>, PowerSums::count> sums{};
  const Index first = patch.first_column;
  const Index width = patch.end_column - first;
  if (x.columns == 1) {
    double s1 = 0;
    double s2 = 0;
    double s3 = 0;
    double s4 = 0;
    const Matrix line = x.with_columns(x.rows);
    const double origin = x(0);
    for (Index row = patch.first_row; row < patch.end_row; ++row) PowerSums::add(line(0, row) - origin, s1, s2, s3, s4);
    sums = {{{s1}, {s2}, {s3}, {s4}}};
  } else {
    for (Index row = patch.first_row; row < patch.end_row; ++row) {
      for (Index j = 0; j < width; ++j) {
        PowerSums::add(x(row, first + j) - x(0, first + j), sums[0][j], sums[1][j], sums[2][j], sums[3][j]);
      }
    }
  }
  for (Index j = 0; j < width; ++j) {
    for (int k = 0; k < PowerSums::count; ++k) out.set((first + j) * PowerSums::count + k, slot, sums[k][j]);
  }
}

}  // namespace

void map_patch(const backend::MapPass& any_pass, const Patch& patch) {
  std::visit([&](const auto& pass) { map_loop(pass, patch); }, any_pass);
}

void sum_patch(const backend::RowSumPass& any_pass, const Patch& patch, const Matrix& out, Index slot) {
  std::visit([&](const auto& pass) { sum_loop(pass, patch, out, slot); }, any_pass);
}

void sum_powers_of_patch(const Matrix& x, const Patch& patch, const Matrix& out, Index slot) {
  power_loop(x, patch, out, slot);
}

}  // namespace mixula::cpu
