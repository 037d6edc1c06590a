#pragma once

#include <curand_philox4x32_x.h>

#include <mixula/random/counter.hpp>
#include <mixula/random/normal.hpp>

namespace mixula::kernels {

/// The coordinates that one Philox block serves, aligned so that they move in 16-byte accesses.
template <class Real>
struct alignas(16) Quad {
  Real at[block_coordinates];
};

/// Four N(0, variance) values, a pure function of seed and counter.
template <class Real>
__device__ __forceinline__ Quad<Real> normals(Seed seed, PhiloxBlock<Word> counter, Real variance) {
  const uint4 words = curand_Philox4x32_10(make_uint4(counter.x, counter.y, counter.z, counter.w),
                                           make_uint2(Word(seed), Word(seed >> 32U)));
  const auto low = box_muller(Real(int(words.x)), Real(int(words.y)), variance);
  const auto high = box_muller(Real(int(words.z)), Real(int(words.w)), variance);
  return {{low.first, low.second, high.first, high.second}};
}

}  // namespace mixula::kernels
