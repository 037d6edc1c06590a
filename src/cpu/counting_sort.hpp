#pragma once

#include <cstdint>
#include <span>

#include "backend/matrix.hpp"

namespace mixula::cpu {

/// Rounds one row to multiples of `grain` and sorts it. Returns false, with the row untouched, if it spans more
/// multiples than there are counters.
[[nodiscard]] bool sort_by_counting(const backend::Matrix& row, double grain, std::span<std::uint32_t> counters);

}  // namespace mixula::cpu
