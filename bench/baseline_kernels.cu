#include <curand_kernel.h>

#include <mixula/error.hpp>

#include "baseline_kernels.hpp"
#include "cuda/check.hpp"
#include "workload.hpp"

namespace mixula::bench {
namespace {

constexpr int block_size = 128;
constexpr int quads_per_chain = headline_dim / 4;

/// A thread holds `Quads` float4s, interleaved with its neighbours' so that loads coalesce.
template <int Quads>
__global__ void __launch_bounds__(block_size)
    baseline_kernel(BaselineChains chains, std::int64_t first_step, int steps) {
  constexpr int lanes = quads_per_chain / Quads;
  const std::int64_t thread = std::int64_t{blockIdx.x} * block_size + threadIdx.x;
  float4* mine = reinterpret_cast<float4*>(chains.states) + thread / lanes * quads_per_chain + thread % lanes;
  float4 x[Quads];
#pragma unroll
  for (int q = 0; q < Quads; ++q) x[q] = mine[q * lanes];

  // Philox seeks in constant time, which is cheaper than loading and storing a 64-byte state.
  curandStatePhilox4_32_10_t random;
  curand_init(chains.seed, thread, first_step * Quads * 4, &random);
  const float scale = sqrtf(2 * chains.step_size);
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    float r2 = 0;
#pragma unroll
    for (const float4& v : x) r2 += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
#pragma unroll
    for (int offset = lanes / 2; offset > 0; offset /= 2) r2 += __shfl_xor_sync(~0U, r2, offset);
    const float r = sqrtf(r2);
    const float keep = 1 - chains.step_size * (2.5F * sqrtf(r) + 1.5F * r);
#pragma unroll
    for (float4& v : x) {
      const float4 z = curand_normal4(&random);
      v = {keep * v.x + scale * z.x, keep * v.y + scale * z.y, keep * v.z + scale * z.z, keep * v.w + scale * z.w};
    }
  }
#pragma unroll
  for (int q = 0; q < Quads; ++q) mine[q * lanes] = x[q];
}

template <int Quads>
void launch(const BaselineChains& chains, std::int64_t first_step, int steps) {
  const std::int64_t threads = chains.chains * (quads_per_chain / Quads);
  if (threads % block_size != 0) throw InputError("the baselines take whole blocks of chains");
  baseline_kernel<Quads><<<unsigned(threads / block_size), block_size>>>(chains, first_step, steps);
  gpu::check(cudaGetLastError(), "launching baseline_kernel");
}

void launch_per_step(const BaselineChains& chains, std::int64_t first_step, int steps) {
  for (int step = 0; step < steps; ++step) launch<1>(chains, first_step + step, 1);
}

}  // namespace

const Baselines MIXULA_BASELINES{.launch_per_step = launch_per_step, .many_steps = launch<8>};

}  // namespace mixula::bench
