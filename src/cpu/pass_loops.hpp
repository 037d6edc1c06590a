// One thread's share of a pass.
#pragma once

#include <algorithm>

#include "backend/device.hpp"

namespace mixula::cpu {

struct Patch {
  Index first_row;
  Index end_row;
  Index first_column;
  Index end_column;
};

/// Elements in a usual patch.
inline constexpr Index patch_size = 8192;

struct PatchShape {
  Index height;
  Index width;
};

/// A run of short rows, or a piece of a long one.
inline PatchShape usual_shape(Index columns) { return {std::max<Index>(1, patch_size / columns), patch_size}; }
[[nodiscard]] PatchShape shape_for(const backend::MapPass& pass, Index columns);
[[nodiscard]] PatchShape shape_for(const backend::RowSumPass& pass, Index columns);

void map_patch(const backend::MapPass& pass, const Patch& patch);

/// out(row, slot) is the sum over the patch's columns.
void sum_patch(const backend::RowSumPass& pass, const Patch& patch, const backend::Matrix& out, Index slot);

inline constexpr Index power_band = 256;

/// out(4 column + k, slot) is the k-th power sum over the patch's rows. The patch is at most power_band wide.
void sum_powers_of_patch(const backend::Matrix& x, const Patch& patch, const backend::Matrix& out, Index slot);

}  // namespace mixula::cpu
