// Sums over a team's lanes. Every lane gets the same bits, in an order that depends only on the team's width.
#pragma once

#include <mixula/kernels/arguments.hpp>

namespace mixula::kernels {

/// Over each run of `width` lanes in a warp. Unrolled for a width that is not constant, it would be 32 rounds long.
template <bool ConstantWidth, class Real>
__device__ __forceinline__ Real butterfly(Real share, int width) {
  [[maybe_unused]] constexpr int rounds_together = ConstantWidth ? 5 : 1;
#pragma unroll rounds_together
  for (int offset = width / 2; offset > 0; offset >>= 1) share += __shfl_xor_sync(~0U, share, offset);
  return share;
}

/// Both sums use two buffers in turn, since no thread can run two sums ahead of another.
template <class Real>
class BlockSums {
 public:
  __device__ Real total_in_block(Real share) {
    constexpr int most_warps = max_block_size<Residence::block> / warp_size;
    __shared__ Real warp_totals[2][most_warps];
    turn_ ^= 1;
    share = butterfly<true>(share, warp_size);
    if (threadIdx.x % warp_size == 0) warp_totals[turn_][threadIdx.x / warp_size] = share;
    __syncthreads();
    const unsigned warp = threadIdx.x % most_warps;
    return butterfly<true>(warp < blockDim.x / warp_size ? warp_totals[turn_][warp] : Real(0), most_warps);
  }

  /// Over each run of `blocks` blocks, which are all on the card. Every block posts its share, and reads them all.
  __device__ Real total_over_blocks(Real share, int blocks, volatile Letter* letters) {
    constexpr int words = sizeof(Real) / sizeof(Word);
    union {
      Real value;
      Word word[words];
    } part{share};
    ++number_;
    letters += number_ % 2 * gridDim.x * words;
    if (threadIdx.x == 0) {
      MIXULA_UNROLL
      for (int i = 0; i < words; ++i) letters[blockIdx.x * words + i] = Letter{number_} << 32U | part.word[i];
    }
    part.value = 0;
    if (int(threadIdx.x) < blocks) {
      const unsigned sender = (blockIdx.x & ~unsigned(blocks - 1)) + threadIdx.x;
      MIXULA_UNROLL
      for (int i = 0; i < words; ++i) {
        Letter letter = 0;
        do letter = letters[sender * words + i];
        while (Word(letter >> 32U) != number_);
        part.word[i] = Word(letter);
      }
    }
    return total_in_block(part.value);
  }

 private:
  int turn_ = 0;
  Word number_ = 0;
};

}  // namespace mixula::kernels
