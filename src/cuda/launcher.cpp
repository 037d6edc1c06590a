#include <mixula/kernels/launcher.hpp>

#include <algorithm>
#include <array>
#include <bit>

#include "cuda/check.hpp"
#include "input/checks.hpp"
#include "primitives.hpp"

namespace mixula::kernels {

using backend::ceil_div;
using gpu::check;

Shape shape_for(std::int64_t dim, std::int64_t chains, int coordinate_bytes) {
  const auto log2_of = [](Index lanes) { return std::countr_zero(static_cast<unsigned long long>(lanes)); };
  if (dim <= 2) return {Residence::warp, 2, 0};
  const Index quads = ceil_div(dim, block_coordinates);
  const Index quads_per_lane = lane_state_bytes / coordinate_bytes / block_coordinates;
  constexpr Index widest = max_block_size<Residence::block>;
  if (quads > quads_per_lane * widest) {
    return {Residence::streaming, block_coordinates, log2_of(max_block_size<Residence::streaming>)};
  }
  // Narrow teams repeat the least per-chain work, but a few chains need wide ones to fill a card.
  constexpr Index threads_wanted = Index{1} << 16;
  Index lanes = 1;
  while (lanes * quads_per_lane < quads || (chains * lanes < threads_wanted && lanes < std::min(quads, widest))) {
    lanes *= 2;
  }
  return {lanes <= warp_size ? Residence::warp : Residence::block, int(ceil_div(quads, lanes)) * block_coordinates,
          log2_of(lanes)};
}

namespace {

bool has_second_in_memory(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Needs& needs) {
  const Residence residence = shape_for(dim, chains, scalar_bytes * needs.vectors).residence;
  return needs.keeps_second || (needs.vectors == 2 && residence == Residence::streaming);
}

void* allocate(std::int64_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
}

}  // namespace

double bytes_beside_states(std::int64_t dim, std::int64_t chains, int scalar_bytes, const Needs& needs) {
  const double second = has_second_in_memory(dim, chains, scalar_bytes, needs) ? double(dim) * scalar_bytes : 0;
  return double(chains) * (second + (needs.may_reject ? double{sizeof(double)} : 0));
}

Launcher::Launcher(const ChainOptions& options, int scalar_bytes, const Needs& needs, cudaStream_t stream)
    : options_(options),
      shape_(),
      ledger_(nullptr, cudaFree),
      second_(nullptr, cudaFree),
      accepted_(nullptr, cudaFree) {
  validate(options);
  shape_ = shape_for(options.dim, options.chains, scalar_bytes * needs.vectors);
  ledger_.reset(allocate(sizeof(Ledger)));
  if (has_second_in_memory(options.dim, options.chains, scalar_bytes, needs)) {
    second_.reset(allocate(options.chains * options.dim * scalar_bytes));
  }
  if (needs.may_reject) accepted_.reset(allocate(options.chains * std::int64_t{sizeof(double)}));
  restart(options.first_step, stream);
}

void Launcher::advance(const void* kernel, void* states, const void* potential, const void* scheme, std::int64_t steps,
                       cudaStream_t stream) {
  require_between("steps", steps, 0, max_steps);
  // A card that also drives a display ends kernels that run for seconds. Few chains leave most of a card idle.
  constexpr Index updates_per_launch = Index{1} << 35;
  const Index busy_chains = std::max<Index>(options_.chains, (Index{1} << 16) >> shape_.log2_lanes);
  const Index longest = std::clamp<Index>(updates_per_launch / (busy_chains * options_.dim), 1, max_steps_per_walk);
  do {
    Advance advance{{options_.step_size, options_.step_decay, options_.escape_radius},
                    ledger(),
                    accepted(),
                    int(std::min<Index>(steps, longest))};
    launch(kernel, states, &advance, potential, scheme, stream);
    gpu::post_to_ledger(ledger(), advance.steps, stream);
    steps -= advance.steps;
  } while (steps > 0);
}

void Launcher::energies(const void* kernel, void* states, const void* potential, double* out,
                        cudaStream_t stream) const {
  launch(kernel, states, &out, potential, nullptr, stream);
}

void Launcher::restart(std::int64_t step, cudaStream_t stream) { gpu::open_ledger(ledger(), step, stream); }

Divergence Launcher::divergence(cudaStream_t stream) const {
  Ledger copy{};
  check(cudaMemcpyAsync(&copy, ledger(), sizeof copy, cudaMemcpyDeviceToHost, stream), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  if (copy.diverged == 0) return {};
  return {std::int64_t(copy.diverged), std::int64_t(copy.first_diverged)};
}

void Launcher::launch(const void* kernel, void* states, void* argument, const void* potential, const void* scheme,
                      cudaStream_t stream) const {
  Chains chains{states,        second_.get(),     options_.chains,  options_.first_chain,
                options_.seed, int(options_.dim), shape_.log2_lanes};
  const int threads = shape_.residence == Residence::warp ? max_block_size<Residence::warp> : 1 << shape_.log2_lanes;
  const auto blocks = unsigned(ceil_div(options_.chains << shape_.log2_lanes, threads));
  std::array<void*, 4> arguments{&chains, argument, const_cast<void*>(potential), const_cast<void*>(scheme)};
  check(cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments.data(), 0, stream), "cudaLaunchKernel");
}

}  // namespace mixula::kernels
