#pragma once

#include <curand_philox4x32_x.h>

#include <mixula/random/counter.hpp>
#include <mixula/random/generalised.hpp>

namespace mixula::kernels {

/// The coordinates that one Philox block serves, aligned so that they move in 16-byte accesses.
template <class Real>
struct alignas(16) Quad {
  Real at[block_coordinates];
};

__device__ __forceinline__ uint4 philox(Seed seed, PhiloxBlock<Word> counter) {
  return curand_Philox4x32_10(make_uint4(counter.x, counter.y, counter.z, counter.w),
                              make_uint2(Word(seed), Word(seed >> 32U)));
}

/// The four random words of a counter, each read as a signed integer.
template <class Real>
__device__ __forceinline__ PhiloxBlock<Real> random_words(Seed seed, PhiloxBlock<Word> counter) {
  const uint4 words = philox(seed, counter);
  return {Real(int(words.x)), Real(int(words.y)), Real(int(words.z)), Real(int(words.w))};
}

/// Four N(0, variance) values, a pure function of seed and counter.
template <class Real>
__device__ __forceinline__ Quad<Real> normals(Seed seed, PhiloxBlock<Word> counter, Real variance) {
  const PhiloxBlock<Real> words = random_words<Real>(seed, counter);
  const auto low = box_muller(words.x, words.y, variance);
  const auto high = box_muller(words.z, words.w, variance);
  return {{low.first, low.second, high.first, high.second}};
}

template <class Real>
__device__ __forceinline__ Real generalised_normal(Seed seed, Index step, Index chain, Word coordinate, Real p) {
  Attempt<Real> attempt{0, 1};
#pragma unroll 1
  for (Word tries = 0; attempt.rejected != 0 && tries < max_attempts; ++tries) {
    const auto words = random_words<Real>(seed, counter_of(Purpose::smoothing, step, chain, coordinate, tries));
    attempt = attempt_generalised_normal(words.x, words.y, words.z, words.w, p);
  }
  return attempt.value;
}

}  // namespace mixula::kernels
