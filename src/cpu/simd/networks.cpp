// Sorts short rows, one a lane, by Batcher's merge exchange.
#include "cpu/pair_tables.hpp"
#include "cpu/simd/tile.hpp"

namespace mixula::cpu {
namespace HWY_NAMESPACE {
namespace {

/// Of 128 bytes, so that the longest rows fit the first-level cache.
template <class T>
using Keys = Pack<T, 128 / int(sizeof(T) * Pack<T>::vector_lanes)>;

template <class T>
MIXULA_HD void put_in_order(T* low, T* high) {
  const hn::ScalableTag<T> tag;
  MIXULA_UNROLL
  for (int lane = 0; lane < Keys<T>::lanes; lane += Keys<T>::vector_lanes) {
    const auto a = hn::Load(tag, low + lane);
    const auto b = hn::Load(tag, high + lane);
    hn::Store(hn::Min(a, b), tag, low + lane);
    hn::Store(hn::Max(b, a), tag, high + lane);
  }
}

template <class T>
void sort_tile(void* keys, int rows, int columns) {
  constexpr Index lanes = Keys<T>::lanes;
  HWY_ALIGN T tile[longest_network * lanes];
  if (rows < lanes) __builtin_memset(tile, 0, sizeof(T) * lanes * columns);
  transpose(static_cast<const T*>(keys), columns, rows, columns, tile, lanes);
  int top = 1;
  while (2 * top < columns) top *= 2;
  for (int bit = top; bit > 0; bit /= 2) {
    // Each key whose number has this bit as `wanted` meets the one `gap` further on.
    for (int next = top, wanted = 0, gap = bit; gap > 0; gap = next - bit, next /= 2, wanted = bit) {
      for (int i = wanted; i + gap < columns; i = (((i | bit) + 1) & ~bit) | wanted) {
        put_in_order(tile + i * lanes, tile + (i + gap) * lanes);
      }
    }
  }
  transpose(tile, lanes, columns, rows, static_cast<T*>(keys), columns);  // NOLINT(*-suspicious-call-argument)
}

template <class T>
constexpr NetworkKernel network_of = {Keys<T>::lanes, sort_tile<T>};

}  // namespace
}  // namespace HWY_NAMESPACE

const ByPrecision<NetworkKernel> MIXULA_SIMD_TABLE = {HWY_NAMESPACE::network_of<float>,
                                                      HWY_NAMESPACE::network_of<double>};

}  // namespace mixula::cpu
