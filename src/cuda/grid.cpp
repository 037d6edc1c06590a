#include "cuda/grid.hpp"

#include <algorithm>
#include <bit>

#include "cuda/handles.hpp"
#include "cuda/placement.hpp"

namespace mixula::kernels {

using backend::ceil_div;
using gpu::check;
using gpu::DeviceScope;

Shape shape_for(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint, int most_blocks) {
  const auto log2_of = [](Index lanes) { return std::countr_zero(static_cast<unsigned long long>(lanes)); };
  if (dim <= 2) return {Residence::warp, 2, 0};
  const Index quads = ceil_div(dim, block_coordinates);
  const Index quads_per_lane = most_slots(scalar_bytes, footprint) / block_coordinates;
  if (footprint.structure == Structure::general) {
    if (quads > quads_per_lane) return {Residence::thread, block_coordinates, 0};
    return {Residence::warp, int(quads) * block_coordinates, 0};
  }
  const Index widest = Index{most_blocks} * spanning_block_size;
  if (quads > quads_per_lane * widest) return {Residence::streaming, block_coordinates, log2_of(widest)};
  // Narrow teams repeat the least per-chain work, but a few chains need wide ones to fill a card. A coupled potential
  // takes many sums a step, and beyond a warp each would need a barrier.
  constexpr Index threads_wanted = Index{1} << 16;
  const Index widest_by_choice =
      std::min<Index>(quads, footprint.coupled() ? warp_size : max_block_size<Residence::block>);
  Index lanes = 1;
  while (lanes * quads_per_lane < quads || (chains * lanes < threads_wanted && lanes < widest_by_choice)) lanes *= 2;
  return {lanes <= warp_size ? Residence::warp : Residence::block, int(ceil_div(quads, lanes)) * block_coordinates,
          log2_of(lanes)};
}

namespace {

/// No card holds more of the blocks that teams span.
constexpr int most_blocks_each = 2048 / spanning_block_size;

int multiprocessors_of(int device) { return gpu::attribute_of(device, cudaDevAttrMultiProcessorCount); }

bool spans_blocks(const Shape& shape) { return 1 << shape.log2_lanes > max_block_size<Residence::block>; }

Index bytes_of_letters(Index blocks) { return blocks * letters_per_block * Index{sizeof(Letter)}; }

int further_in_memory(const Shape& shape, const Footprint& footprint) {
  return is_resident(shape.residence) ? 0 : footprint.further_vectors();
}

}  // namespace

bool has_second_in_memory(const Shape& shape, const Needs& needs) {
  return needs.keeps_second || (needs.vectors == 2 && !is_resident(shape.residence));
}

int longest_span_on(int device) {
  // The launch bounds promise that a multiprocessor holds the threads of the largest block.
  const auto blocks = unsigned(multiprocessors_of(device) * max_block_size<Residence::block> / spanning_block_size);
  return std::min(longest_span, int(std::bit_floor(blocks)));
}

double bytes_beside_states(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint) {
  const Shape shape = shape_for(dim, chains, scalar_bytes, footprint, longest_span_on(gpu::current_device()));
  const int vectors = (has_second_in_memory(shape, footprint.needs) ? 1 : 0) + further_in_memory(shape, footprint);
  return double(chains) *
         (double(vectors) * double(dim) * scalar_bytes + (footprint.needs.may_reject ? double{sizeof(double)} : 0));
}

Grid::Grid(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Footprint& footprint, const Allocator& memory,
           std::int64_t whole_chains)
    : device_(memory.device),
      multiprocessors_(multiprocessors_of(device_)),
      shape_(shape_for(dim, std::max(chains, whole_chains), scalar_bytes, footprint, longest_span_on(device_))),
      further_(memory.allocate(further_in_memory(shape_, footprint) * chains * dim * scalar_bytes)),
      letters_(
          memory.allocate(spans_blocks(shape_) ? bytes_of_letters(Index{multiprocessors_} * most_blocks_each) : 0)) {}

void Grid::launch(const void* kernel, Chains chains, std::array<const void*, 3> arguments, cudaStream_t stream) const {
  chains.further = further_.get();
  chains.log2_lanes = shape_.log2_lanes;
  std::array<const void*, 4> given{&chains, arguments[0], arguments[1], arguments[2]};
  void** all = const_cast<void**>(given.data());
  const DeviceScope scope(device_);
  if (spans_blocks(shape_)) return launch_in_waves(kernel, chains, all, stream);
  const int threads =
      std::max(1 << shape_.log2_lanes, shape_.residence == Residence::block ? 0 : max_block_size<Residence::warp>);
  const auto blocks = unsigned(ceil_div(chains.count << shape_.log2_lanes, threads));
  check(cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), all, 0, stream), "cudaLaunchKernel");
}

void Grid::launch_in_waves(const void* kernel, Chains& chains, void** arguments, cudaStream_t stream) const {
  int blocks_each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, spanning_block_size, 0),
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  const int span = (1 << shape_.log2_lanes) / spanning_block_size;
  const Index wave = std::max(1, std::min(blocks_each, most_blocks_each) * multiprocessors_ / span);
  chains.letters = static_cast<Letter*>(letters_.get());
  for (chains.first_row = 0; chains.first_row < chains.count; chains.first_row += wave) {
    const Index blocks = std::min(wave, chains.count - chains.first_row) * span;
    check(cudaMemsetAsync(chains.letters, 0, bytes_of_letters(blocks), stream), "cudaMemsetAsync");
    check(cudaLaunchCooperativeKernel(kernel, dim3(unsigned(blocks)), dim3(spanning_block_size), arguments, 0, stream),
          "cudaLaunchCooperativeKernel");
  }
}

}  // namespace mixula::kernels
