// One thread's share of a pass.
#pragma once

#include "backend/device.hpp"

namespace mixula::cpu {

struct Patch {
  Index first_row;
  Index end_row;
  Index first_column;
  Index end_column;
};

void map_patch(const backend::MapPass& pass, const Patch& patch);

/// out(row, slot) is the sum over the patch's columns.
void sum_patch(const backend::RowSumPass& pass, const Patch& patch, const backend::Matrix& out, Index slot);

inline constexpr Index power_band = 256;

/// out(4 column + k, slot) is the k-th power sum over the patch's rows. The patch is at most power_band wide.
void sum_powers_of_patch(const backend::Matrix& x, const Patch& patch, const backend::Matrix& out, Index slot);

}  // namespace mixula::cpu
