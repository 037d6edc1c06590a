#include "cpu/counting_sort.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cpu/vectorised.hpp"

namespace mixula::cpu {
namespace {

/// The most grains from zero. Adding it to a float32 keeps 1/32 of a grain.
constexpr float farthest = 0x1p18F;

/// Rounds by truncating a positive number, which needs no special instruction. NaN counts as far away.
template <class Real>
std::int32_t multiple_of(Real key, Real inverse_grain) {
  const Real scaled = key * inverse_grain;
  return std::int32_t((std::abs(scaled) < farthest ? scaled : farthest) + Real(farthest + 0.5F)) -
         std::int32_t(farthest);
}

template <class Real>
MIXULA_VECTORISED bool sort_as(Real* keys, Index size, double grain, std::span<std::uint32_t> counters) {
  const auto inverse_grain = Real(1 / grain);
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  std::int32_t highest = std::numeric_limits<std::int32_t>::min();
  for (Index i = 0; i < size; ++i) {
    const std::int32_t multiple = multiple_of(keys[i], inverse_grain);
    lowest = std::min(lowest, multiple);
    highest = std::max(highest, multiple);
  }
  if (highest >= std::int32_t(farthest) || highest - lowest >= std::ssize(counters)) return false;

  const std::span counts = counters.first(highest - lowest + 1);
  std::ranges::fill(counts, 0);
  constexpr Index chunk = 256;
  std::array<std::int32_t, chunk> slots{};
  for (Index first = 0; first < size; first += chunk) {
    const Index length = std::min(chunk, size - first);
    for (Index i = 0; i < length; ++i) slots[i] = multiple_of(keys[first + i], inverse_grain) - lowest;
    for (Index i = 0; i < length; ++i) ++counts[slots[i]];
  }

  // Writing a fixed number of copies, which the next value overwrites, spares a branch that could not be predicted.
  constexpr Index copies = 16;
  Real* next = keys;
  for (Index slot = 0; slot < std::ssize(counts); ++slot) {
    const auto value = Real(double(slot + lowest) * grain);
    if (counts[slot] <= copies && keys + size - next >= copies) {
      for (Index i = 0; i < copies; ++i) next[i] = value;
    } else {
      std::fill_n(next, counts[slot], value);
    }
    next += counts[slot];
  }
  return true;
}

}  // namespace

bool sort_by_counting(const backend::Matrix& row, double grain, std::span<std::uint32_t> counters) {
  if (!std::isnormal(float(grain)) || row.columns > std::numeric_limits<std::uint32_t>::max()) return false;
  return row.is_double() ? sort_as(row.as<double>(), row.columns, grain, counters)
                         : sort_as(row.as<float>(), row.columns, grain, counters);
}

}  // namespace mixula::cpu
