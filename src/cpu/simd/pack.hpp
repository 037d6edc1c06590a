// A SIMD number type. Like all of simd/, it is compiled once per instruction set, inside that set's own namespace.
#pragma once

#include <hwy/highway.h>

#include <mixula/maths/functions.hpp>

namespace mixula::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Independent vectors in a pack, so that the latency of one hides behind the others: a quarter of the registers.
inline constexpr int default_pack_width = HWY_TARGET <= HWY_AVX3 ? 8 : 4;

#define MIXULA_EACH_VECTOR(Result, expression)                 \
  Result result;                                               \
  MIXULA_UNROLL                                                \
  for (int i = 0; i < Width; ++i) result.part[i] = expression; \
  return result

template <class T, int Width>
struct PackMask {
  hn::Mask<hn::ScalableTag<T>> part[Width];
};

template <class T, int Width = default_pack_width>
struct Pack {
  using Mask = PackMask<T, Width>;
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int vector_lanes = int(hn::MaxLanes(Tag{}));
  static constexpr int lanes = Width * vector_lanes;

  Vector part[Width];

  Pack() = default;

  template <class Value>
  MIXULA_HD explicit Pack(Value value) {
    MIXULA_UNROLL
    for (Vector& vector : part) vector = hn::Set(Tag{}, T(value));
  }

  static MIXULA_HD Pack load(const T* from) { MIXULA_EACH_VECTOR(Pack, hn::LoadU(Tag{}, from + i * vector_lanes)); }

  MIXULA_HD void store(T* to) const {
    MIXULA_UNROLL
    for (int i = 0; i < Width; ++i) hn::StoreU(part[i], Tag{}, to + i * vector_lanes);
  }

  static MIXULA_HD Pack lane_numbers() { MIXULA_EACH_VECTOR(Pack, hn::Iota(Tag{}, T(i * vector_lanes))); }

  [[nodiscard]] MIXULA_HD T sum_of_lanes() const {
    Vector total = part[0];
    MIXULA_UNROLL
    for (int i = 1; i < Width; ++i) total = hn::Add(total, part[i]);
    return hn::GetLane(hn::SumOfLanes(Tag{}, total));
  }

#define MIXULA_OPERATOR(Result, symbol, Operation)                        \
  friend MIXULA_HD Result operator symbol(const Pack& a, const Pack& b) { \
    MIXULA_EACH_VECTOR(Result, hn::Operation(a.part[i], b.part[i]));      \
  }
  MIXULA_OPERATOR(Pack, +, Add)
  MIXULA_OPERATOR(Pack, -, Sub)
  MIXULA_OPERATOR(Pack, *, Mul)
  MIXULA_OPERATOR(Pack, /, Div)
  MIXULA_OPERATOR(Mask, ==, Eq)
  MIXULA_OPERATOR(Mask, <, Lt)
  MIXULA_OPERATOR(Mask, <=, Le)
  MIXULA_OPERATOR(Mask, >, Gt)
  MIXULA_OPERATOR(Mask, >=, Ge)
#undef MIXULA_OPERATOR

  friend MIXULA_HD Pack operator-(const Pack& a) { MIXULA_EACH_VECTOR(Pack, hn::Neg(a.part[i])); }
};

}  // namespace mixula::cpu::HWY_NAMESPACE
