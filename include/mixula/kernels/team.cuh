// The lanes that share one chain: which row is theirs, how they reach it, and what noise they draw.
#pragma once

#include <mixula/kernels/noise.cuh>
#include <mixula/kernels/team_sums.cuh>

namespace mixula::kernels {

/// One chain that the calling thread holds alone, wherever it is in the grid.
struct LoneChain : Chains {};

template <class Real, Residence Where, int Log2Lanes>
class Team {
 public:
  __device__ explicit Team(const Chains& chains)
      : lanes(1 << log2_lanes_of(chains)),
        lane(int(blockIdx.x * blockDim.x + threadIdx.x) & (lanes - 1)),
        row(chains.first_row + ((Index{blockIdx.x} * blockDim.x + threadIdx.x) >> log2_lanes_of(chains))),
        // A team past the last chain has no coordinates, but stays to keep its warp's shuffles whole.
        dim(row < chains.count ? chains.dim : 0),
        chain_(chains.first_chain + row),
        seed_(chains.seed),
        letters_(chains.letters),
        aligned_(chains.dim % block_coordinates == 0 &&
                 (reinterpret_cast<Seed>(chains.states) | reinterpret_cast<Seed>(chains.second)) % 16 == 0) {}

  /// Entry by entry, its loads and stores leave a caller's array in registers.
  __device__ explicit Team(const LoneChain& lone)
      : lanes(1), lane(0), row(0), dim(lone.dim), chain_(lone.first_chain), seed_(lone.seed), aligned_(false) {}

  [[nodiscard]] __device__ bool leads() const { return lane == 0 && dim > 0; }

  /// Coordinates past the end read as zero.
  [[nodiscard]] __device__ Quad<Real> load(const Real* line, int block) const {
    const int first = block * block_coordinates;
    if (aligned_ && first < dim) return *reinterpret_cast<const Quad<Real>*>(line + first);
    Quad<Real> quad;
    MIXULA_UNROLL
    for (int i = 0; i < block_coordinates; ++i) quad.at[i] = first + i < dim ? line[first + i] : Real(0);
    return quad;
  }

  __device__ void store(Real* line, int block, const Quad<Real>& quad) const {
    const int first = block * block_coordinates;
    if (aligned_ && first < dim) {
      *reinterpret_cast<Quad<Real>*>(line + first) = quad;
      return;
    }
    MIXULA_UNROLL
    for (int i = 0; i < block_coordinates; ++i) {
      if (first + i < dim) line[first + i] = quad.at[i];
    }
  }

  /// Only the first `width` entries are needed.
  [[nodiscard]] __device__ Quad<Real> noise(NoNoise /*source*/, Index /*step*/, int /*block*/, int /*width*/) const {
    return {};
  }

  [[nodiscard]] __device__ Quad<Real> noise(const Normals<Real>& source, Index step, int block, int /*width*/) const {
    return normals(seed_, counter_of(source.purpose, step + source.steps_ahead, chain_, Word(block)), source.variance);
  }

  [[nodiscard]] __device__ Quad<Real> noise(const GeneralisedNormals<Real>& source, Index step, int block,
                                            int width) const {
    Quad<Real> quad{};
    MIXULA_UNROLL
    for (int i = 0; i < block_coordinates; ++i) {
      const auto coordinate = Word(block * block_coordinates + i);
      if (i < width) quad.at[i] = source.scale * generalised_normal(seed_, step, chain_, coordinate, source.p);
    }
    return quad;
  }

  [[nodiscard]] __device__ Real exponential(Index step) const {
    return exponential_of(random_words<Real>(seed_, counter_of(Purpose::accept, step, chain_, 0)).x);
  }

  /// Word number `draw` of the step's batch.
  [[nodiscard]] __device__ Word batch_word(Index step, int draw) const {
    const uint4 words = philox(seed_, counter_of(Purpose::batch, step, chain_, Word(draw / block_coordinates)));
    const int i = draw % block_coordinates;
    return i == 0 ? words.x : (i == 1 ? words.y : (i == 2 ? words.z : words.w));
  }

  __device__ Real total(Real share) {
    if constexpr (Where == Residence::warp || Where == Residence::thread) {
      return butterfly<Log2Lanes != any_width>(share, lanes);
    } else {
      share = blocks_.total_in_block(share);
      return lanes > int(blockDim.x) ? blocks_.total_over_blocks(share, lanes / spanning_block_size, letters_) : share;
    }
  }

  const int lanes;
  const int lane;
  const Index row;
  const int dim;

 private:
  static __device__ int log2_lanes_of(const Chains& chains) {
    return Log2Lanes == any_width ? chains.log2_lanes : Log2Lanes;
  }

  Index chain_;
  Seed seed_;
  Letter* letters_ = nullptr;
  bool aligned_;
  BlockSums<Real> blocks_;
};

}  // namespace mixula::kernels
