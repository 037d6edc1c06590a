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

constexpr Index chunk = 256;

/// Writing a fixed number of copies, which the next value overwrites, spares a branch that could not be predicted.
template <Index Copies, class Real>
MIXULA_VECTORISED void write_counted(Real* next, Index size, std::span<const std::uint32_t> counts, std::int32_t lowest,
                                     double grain) {
  const Real* const end = next + size;
  std::array<Real, chunk> values{};
  for (std::int32_t first = 0; first < std::ssize(counts); first += chunk) {
    const auto length = std::int32_t(std::min(chunk, Index{std::ssize(counts)} - first));
    for (std::int32_t i = 0; i < length; ++i) values[i] = Real(double(lowest + first + i) * grain);
    for (std::int32_t i = 0; i < length; ++i) {
      const Real value = values[i];
      const Index count = counts[first + i];
      if (__builtin_expect(count <= Copies && end - next >= Copies, 1)) {
        for (Index copy = 0; copy < Copies; ++copy) next[copy] = value;
      } else {
        std::fill_n(next, count, value);
      }
      next += count;
    }
  }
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
  std::array<std::int32_t, chunk> slots{};
  for (Index first = 0; first < size; first += chunk) {
    const Index length = std::min(chunk, size - first);
    for (Index i = 0; i < length; ++i) slots[i] = multiple_of(keys[first + i], inverse_grain) - lowest;
    for (Index i = 0; i < length; ++i) ++counts[slots[i]];
  }

  if (std::ssize(counts) > size) {
    write_counted<8>(keys, size, counts, lowest, grain);
  } else {
    write_counted<16>(keys, size, counts, lowest, grain);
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
