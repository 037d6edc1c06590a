// A SIMD number type. Like all of simd/, it is compiled once per instruction set, inside that set's own namespace.
#pragma once

#include <hwy/highway.h>

#include <mixula/maths/functions.hpp>

namespace mixula::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Independent vectors in a pack, so that the latency of one hides behind the others.
inline constexpr int pack_width = 4;

#define MIXULA_EACH_VECTOR(Result, expression)                      \
  Result result;                                                    \
  MIXULA_UNROLL                                                     \
  for (int i = 0; i < pack_width; ++i) result.part[i] = expression; \
  return result

template <class T>
struct PackMask {
  hn::Mask<hn::ScalableTag<T>> part[pack_width];
};

template <class T>
struct Pack {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int vector_lanes = int(hn::MaxLanes(Tag{}));
  static constexpr int lanes = pack_width * vector_lanes;

  Vector part[pack_width];

  Pack() = default;

  template <class Value>
  MIXULA_HD explicit Pack(Value value) {
    MIXULA_UNROLL
    for (Vector& vector : part) vector = hn::Set(Tag{}, T(value));
  }

  static MIXULA_HD Pack load(const T* from) { MIXULA_EACH_VECTOR(Pack, hn::LoadU(Tag{}, from + i * vector_lanes)); }

  MIXULA_HD void store(T* to) const {
    MIXULA_UNROLL
    for (int i = 0; i < pack_width; ++i) hn::StoreU(part[i], Tag{}, to + i * vector_lanes);
  }

  static MIXULA_HD Pack lane_numbers() { MIXULA_EACH_VECTOR(Pack, hn::Iota(Tag{}, T(i * vector_lanes))); }

  [[nodiscard]] MIXULA_HD T sum_of_lanes() const {
    Vector total = part[0];
    MIXULA_UNROLL
    for (int i = 1; i < pack_width; ++i) total = hn::Add(total, part[i]);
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
  MIXULA_OPERATOR(PackMask<T>, ==, Eq)
  MIXULA_OPERATOR(PackMask<T>, <, Lt)
  MIXULA_OPERATOR(PackMask<T>, <=, Le)
  MIXULA_OPERATOR(PackMask<T>, >, Gt)
  MIXULA_OPERATOR(PackMask<T>, >=, Ge)
#undef MIXULA_OPERATOR

  friend MIXULA_HD Pack operator-(const Pack& a) { MIXULA_EACH_VECTOR(Pack, hn::Neg(a.part[i])); }
};

}  // namespace mixula::cpu::HWY_NAMESPACE
