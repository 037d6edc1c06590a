#pragma once

#include <mixula/maths/functions.hpp>

namespace mixula::potentials {

inline constexpr int max_terms = 16;

/// The summands of a potential. The count comes first, so a kernel compiled for just the capacity in use reads the
/// leading bytes of a larger one.
template <class Term, int Capacity>
struct Terms {
  int count;
  Term term[Capacity];

  template <class Value>
  MIXULA_HD auto sum(Value value_of) const {
    auto total = value_of(term[0]);
#if defined(__CUDA_ARCH__)
#pragma unroll
#endif
    for (int i = 1; i < Capacity; ++i) {
      if (i >= count) break;
      total = total + value_of(term[i]);
    }
    return total;
  }
};

}  // namespace mixula::potentials
