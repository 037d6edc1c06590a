// What the maths headers need in place of the standard library, which NVRTC lacks.
#pragma once

#if defined(__CUDACC__)
#define MIXULA_HD __host__ __device__ __forceinline__
#define MIXULA_INLINE_LAMBDA
#if defined(__CUDA_ARCH__)
#define MIXULA_UNROLL _Pragma("unroll")
#else
#define MIXULA_UNROLL
#endif
#define MIXULA_UNROLL_ON_DEVICE MIXULA_UNROLL
#else
// Always inlined, so that a file built for AVX-512 never exports a copy for the linker to choose.
#define MIXULA_HD inline __attribute__((always_inline))
#define MIXULA_INLINE_LAMBDA __attribute__((always_inline))
#define MIXULA_UNROLL _Pragma("GCC unroll 16")
#define MIXULA_UNROLL_ON_DEVICE _Pragma("GCC unroll 1")
#endif

namespace mixula {

using Word = unsigned int;
using Index = long long;
using Seed = unsigned long long;

inline constexpr double pi = 3.141592653589793;
inline constexpr double ln2 = 0.6931471805599453;

}  // namespace mixula
